"""How dates are written. A date is personal only where a label calls it a birth date."""

# How the name of each month starts, in many languages.
MONTHS = """jan feb mar apr may jun jul aug sep oct nov dec jän mär mai okt dez fév fev avr juin juil aoû aou déc ene
abr ago dic set out gen mag giu lug ott maa mrt mei maj sty lut kwi cze lip sie wrz paź lis gru led úno bře dub kvě čer
srp zář říj pro oca şub nis haz tem ağu eyl eki kas ara ian iun iul noi már ápr máj jún júl sze agu des tam hel huh tou
kes hei elo syy lok jou янв фев мар апр мая май июн июл авг сен окт ноя дек січ лют бер кві тра чер лип сер вер жов лис
гру ιαν φεβ μαρ απρ μαΐ ιου αυγ σεπ οκτ νοε δεκ يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر
ديسمبر"""
_MONTH = rf"(?i:{'|'.join(MONTHS.split())})[^\W\d_]{{0,9}}\.?"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_ORDINAL_DAY = rf"{_DAY}(?:st|nd|rd|th|er|º|\.)?"
_YEAR = r"(?:19|20)\d\d"
_GAP = r"(?:,? (?:de |del |of )?|[./-])?"

DATE = (
    rf"{_YEAR} ?[./年년-] ?{_DAY} ?[./月월-] ?{_DAY}(?: ?[日일号])?"  # 1990-03-05
    rf"|{_DAY}[./-] ?{_DAY}[./-] ?(?:{_YEAR}|\d\d)"  # 5.3.1990 or 3/5/90
    rf"|{_DAY} (?:tháng )?{_DAY} (?:năm )?{_YEAR}"  # 5 3 1990, and in Vietnamese
    rf"|{_ORDINAL_DAY}{_GAP}{_MONTH}{_GAP}(?:{_YEAR}|\d\d)"  # 5th of March 1990
    rf"|{_MONTH}{_GAP}{_ORDINAL_DAY}{_GAP}{_YEAR}"  # March 5, 1990
    rf"|{_YEAR}\.?{_GAP}{_MONTH}{_GAP}{_DAY}"  # 1990. március 5
    rf"|{_YEAR}[01]\d[0-3]\d|[0-3]\d[0-3]\d{_YEAR}"  # 19900305 or 05031990
    rf"|(?:昭和|平成|令和|民國)\d{{1,3}}年{_DAY}月{_DAY}日"  # by the eras of Japan and Taiwan
)
