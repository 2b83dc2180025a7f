"""Word and PDF files, built in code."""

import io
import zipfile

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_SPACES = (
    f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{_RELATIONS}" '
    'xmlns:mc="urn:mc" xmlns:m="urn:math" xmlns:a="urn:drawing"'
)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(*content, props=""):
    inner = "".join(part if part.startswith("<") else run(part) for part in content)
    return f"<w:p><w:pPr>{props}</w:pPr>{inner}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{cell}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def docx(*body, **parts):
    links = "".join(f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" Target="{kind}.xml"/>' for kind in parts)
    links += f'<Relationship Id="web" Type="{_RELATIONS}/hyperlink" Target="https://a.example" TargetMode="External"/>'
    return zipped(
        {
            "word/document.xml": f"<w:document {_SPACES}><w:body>{''.join(body)}</w:body></w:document>",
            "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
            **{f"word/{kind}.xml": f"<w:{kind} {_SPACES}>{xml}</w:{kind}>" for kind, xml in parts.items()},
        }
    )


SCAN = "q 612 0 0 792 0 0 cm /Picture Do Q "
LOGO = "q 40 0 0 40 0 0 cm /Picture Do Q "


def words(text, font="Plain"):
    return f"BT /{font} 12 Tf 72 700 Td ({text}) Tj ET "


def pdf(*pages, page_extra="", stream_extra=""):
    """Each page is given as its drawing operators."""
    plain = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    shapes = "<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2>>]>>"
    resources = f"<</Font<</Plain {plain}/Shapes {shapes}>>/XObject<</Picture 3 0 R>>>>"
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8/Length 1>>\nstream\nx\nendstream",
    ]
    for content in pages:
        page = f"/Parent 2 0 R/MediaBox[0 0 612 792]/Resources {resources}/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page{page}{page_extra}>>")
        objects.append(f"<</Length {len(content)}{stream_extra}>>\nstream\n{content}\nendstream")
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{index}trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()
