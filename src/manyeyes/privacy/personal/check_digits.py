"""Check digits. Each function takes a number's letters and digits, without separators."""

from collections.abc import Iterable

_LUHN_DOUBLED = (0, 2, 4, 6, 8, 1, 3, 5, 7, 9)  # the sum of the digits of twice each digit


def _weighted_sum(digits: str, weights: Iterable[int]) -> int:
    """Digits beyond the last weight are left out."""
    total = 0
    for digit, weight in zip(digits, weights, strict=False):
        total += int(digit) * weight
    return total


def luhn(number: str) -> bool:
    backwards = number[::-1]
    total = sum(map(int, backwards[::2]))
    for digit in backwards[1::2]:
        total += _LUHN_DOUBLED[int(digit)]
    return total % 10 == 0


def iban(number: str) -> bool:
    rotated = number[4:] + number[:4]
    digits = "".join(str(int(char, 36)) for char in rotated)  # A is 10, B is 11 and so on
    return int(digits) % 97 == 1


def belgium(number: str) -> bool:
    body = number[:9]
    check = int(number[9:])
    if 97 - int(body) % 97 == check:
        return True
    body_if_born_since_2000 = "2" + body
    return 97 - int(body_if_born_since_2000) % 97 == check


def brazil(number: str) -> bool:
    if len(set(number)) <= 1:
        return False
    for check_position in (9, 10):
        total = _weighted_sum(number, range(check_position + 1, 1, -1))
        expected = total * 10 % 11 % 10
        if expected != int(number[check_position]):
            return False
    return True


def chile(number: str) -> bool:
    body_backwards = number[-2::-1]
    total = _weighted_sum(body_backwards, (2, 3, 4, 5, 6, 7, 2, 3))
    expected = "0123456789K"[-total % 11]
    return expected == number[-1].upper()


def china(number: str) -> bool:
    weights = [2**power for power in range(17, 0, -1)]
    total = _weighted_sum(number, weights)
    expected = "10X98765432"[total % 11]
    return expected == number[-1].upper()


def finland(number: str) -> bool:
    birth_date = number[:6]
    serial = number[-4:-1]
    expected = "0123456789ABCDEFHJKLMNPRSTUVWXY"[int(birth_date + serial) % 31]
    return expected == number[-1]


def france(number: str) -> bool:
    body = number[:13].replace("2A", "19").replace("2B", "18")  # Corsica's two departments
    expected = 97 - int(body) % 97
    return expected == int(number[13:])


def russia(number: str) -> bool:
    total = _weighted_sum(number, range(9, 0, -1))
    expected = total % 101 % 100
    return expected == int(number[9:])


def singapore(number: str) -> bool:
    series = number[0]
    total = _weighted_sum(number[1:], (2, 7, 6, 5, 4, 3, 2))
    if series in "TG":
        total += 4
    letters = "JZIHGFEDCBA" if series in "ST" else "XWUTRQPNMLK"
    return letters[total % 11] == number[-1]


def spain(number: str) -> bool:
    body = number[:-1].translate(str.maketrans("XYZ", "012"))  # a foreigner's number starts with a letter
    expected = "TRWAGMYFPDXBNJZSQVHLCKE"[int(body) % 23]
    return expected == number[-1]


def sweden(number: str) -> bool:
    return luhn(number[-10:])


def switzerland(number: str) -> bool:
    total = _weighted_sum(number, (1, 3) * 7)
    return total % 10 == 0


def taiwan(number: str) -> bool:
    region = "ABCDEFGHJKLMNPQRSTUVXYWZIO".index(number[0]) + 10
    digits = f"{region}{number[1:]}"
    total = _weighted_sum(digits, (1, 9, 8, 7, 6, 5, 4, 3, 2, 1, 1))
    return total % 10 == 0


def thailand(number: str) -> bool:
    total = _weighted_sum(number, range(13, 1, -1))
    expected = (11 - total % 11) % 10
    return expected == int(number[-1])
