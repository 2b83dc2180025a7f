"""Takes a review apart into claims, UNASKED and prose, however loosely it keeps to the format."""

from functools import lru_cache

from manyeyes.answers.claim import ParsedAnswer
from manyeyes.answers.cut_off import last_claim_is_partial, without_half_ending
from manyeyes.answers.json_claims import read_json_answer
from manyeyes.answers.markdown_claims import read_claim
from manyeyes.answers.outline import joined_text, of_kind, outline
from manyeyes.answers.prose import remarks_in, says_clean
from manyeyes.answers.refusal import is_refusal
from manyeyes.answers.thinking import without_thinking
from manyeyes.core.marker import MARKER, split_marker
from manyeyes.core.patterns import lazy

# All that an UNASKED section holds when the reviewer has nothing to add.
_NOTHING_TO_ADD = lazy(
    r"(?:(?:nothing|none)(?: (?:else|further|more|to add|to report|of note))?|n/a"
    r"|nada|rien|nichts|niente|ничего|无|なし)?"
)


def parse_answer(text: str, channel: str, *, cut_off: bool = False) -> ParsedAnswer:
    """`cut_off` says that the call failed, so the text may stop anywhere. Its whole claims are still kept."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    text = without_thinking(text)
    text, has_marker = split_marker(text, MARKER)
    stops_early = cut_off and not has_marker
    if stops_early:
        text = without_half_ending(text)

    blocks = outline(text)
    findings = of_kind(blocks, "finding")
    claims = [read_claim(finding, channel, index) for index, finding in enumerate(findings)]
    unasked = joined_text(of_kind(blocks, "unasked"), "\n\n")
    prose = joined_text(of_kind(blocks, "prose"), "\n\n")

    if findings:
        stops_in_finding = stops_early and blocks[-1].kind == "finding"
        if stops_in_finding and last_claim_is_partial(claims, last_line_ended=text.endswith("\n")):
            claims.pop()
    else:
        json_answer = read_json_answer(prose, channel)
        if json_answer:
            claims = json_answer.claims
            unasked = unasked or json_answer.unasked
            prose = json_answer.prose

    may_be_clean = not findings and not claims and not stops_early
    is_clean = may_be_clean and says_clean(prose) and not is_refusal(blocks)
    if claims or is_clean:  # otherwise the prose is the review, and all of it is kept
        prose = remarks_in(prose)
    return ParsedAnswer(channel, tuple(claims), _unasked_points(unasked), prose.strip(), is_clean)


@lru_cache(maxsize=256)
def has_findings_or_all_clear(text: str) -> bool:
    """Only such an answer counts under --fail-on, since free prose has no severity."""
    answer = parse_answer(text, channel="")
    return bool(answer.claims) or answer.clean


def _unasked_points(section: str) -> str:
    bare = section.casefold().strip(" \n\"'`*_-.。()")
    if _NOTHING_TO_ADD.fullmatch(bare):
        return ""
    return section.strip()
