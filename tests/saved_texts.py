"""Short texts, and the encodings in which people save them."""

_CODE = "import os\n\n\ndef total(items):\n    # {}\n    return sum(item.price for item in items)\n"
_PROSE = {
    ("cp1252", "mac_roman", "cp850"): [
        "Le délai de résiliation est fixé à trente jours après la réception de la lettre.",
        "Die Kündigung muss spätestens drei Monate vor Ablauf schriftlich erklärt werden. Grüße aus Köln.",
        "El cliente pagará la factura en un plazo de treinta días, según la cláusula número dos del año.",
    ],
    ("cp1252", "mac_roman"): [
        "The supplier’s fee is £500 – payable “on demand” at the café.",
        "Don’t pay more than that.",
    ],
    ("cp1252",): [
        "The price is 20 €.",
        "Copyright © 2020",
        "Keep it below 25 °C ± 2.",
        "Författare: Åke på ön",
        "naïve",
    ],
    ("cp1250", "iso8859_2"): [
        "Umowa może zostać rozwiązana przez każdą ze stron z zachowaniem miesięcznego okresu wypowiedzenia.",
        "Smlouvu může každá ze stran ukončit písemnou výpovědí se lhůtou tří měsíců.",
    ],
    ("cp1251", "koi8_r", "cp866"): ["Договор может быть расторгнут любой из сторон с уведомлением за тридцать дней."],
    ("cp1251", "koi8_u"): ["Договір може бути розірваний будь-якою зі сторін із повідомленням за тридцять днів."],
    ("cp1253",): ["Η σύμβαση μπορεί να λυθεί από οποιοδήποτε μέρος με προειδοποίηση τριάντα ημερών."],
    ("cp1254",): ["Sözleşme, taraflardan biri tarafından otuz gün önceden yazılı bildirimle feshedilebilir."],
    ("cp1255",): ["כל צד רשאי לבטל את ההסכם בהודעה מוקדמת של שלושים יום."],
    ("cp1256",): ["يجوز لأي من الطرفين إنهاء العقد بإشعار مدته ثلاثون يوما."],
    ("cp1257",): ["Sutartį gali nutraukti bet kuri šalis, įspėjusi kitą šalį prieš trisdešimt dienų."],
    ("cp874",): ["คู่สัญญาฝ่ายใดฝ่ายหนึ่งอาจบอกเลิกสัญญาได้โดยแจ้งล่วงหน้าสามสิบวัน"],
    ("cp932", "euc_jp", "iso2022_jp"): [
        "いずれの当事者も、三十日前に通知することで本契約を解除できます。",
        "合計を計算する",
    ],
    ("gbk",): ["任何一方均可提前三十天书面通知对方解除本合同。", "计算订单的总价"],
    ("big5",): ["任何一方均可提前三十天以書面通知對方終止本合約。", "計算訂單的總價"],
    ("euc_kr",): ["각 당사자는 삼십 일 전에 서면으로 통지하여 본 계약을 해지할 수 있습니다.", "합계를 계산한다"],
}
SAVED = [
    (encoding, form.format(text))
    for encodings, texts in _PROSE.items()
    for encoding in encodings
    for text in texts
    for form in ("{}\n", _CODE)
]
