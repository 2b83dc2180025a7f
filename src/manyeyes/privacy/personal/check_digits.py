"""Check digits. Each function takes a number's letters and digits, without separators."""

from collections.abc import Iterable


def _weighted(digits: str, weights: Iterable[int]) -> int:
    return sum(int(digit) * weight for digit, weight in zip(digits, weights, strict=False))


def luhn(number: str) -> bool:
    doubled = sum(sum(divmod(int(digit) * 2, 10)) for digit in number[-2::-2])
    return (doubled + sum(map(int, number[::-2]))) % 10 == 0


def iban(number: str) -> bool:
    return int("".join(str(int(char, 36)) for char in number[4:] + number[:4])) % 97 == 1


def belgium(number: str) -> bool:
    return any(97 - int(century + number[:9]) % 97 == int(number[9:]) for century in ("", "2"))


def brazil(number: str) -> bool:
    return len(set(number)) > 1 and all(
        _weighted(number, range(place + 1, 1, -1)) * 10 % 11 % 10 == int(number[place]) for place in (9, 10)
    )


def chile(number: str) -> bool:
    return "0123456789K"[-_weighted(number[-2::-1], (2, 3, 4, 5, 6, 7, 2, 3)) % 11] == number[-1].upper()


def china(number: str) -> bool:
    return "10X98765432"[_weighted(number, (2**power for power in range(17, 0, -1))) % 11] == number[-1].upper()


def finland(number: str) -> bool:
    return "0123456789ABCDEFHJKLMNPRSTUVWXY"[int(number[:6] + number[-4:-1]) % 31] == number[-1]


def france(number: str) -> bool:
    return 97 - int(number[:13].replace("2A", "19").replace("2B", "18")) % 97 == int(number[13:])


def russia(number: str) -> bool:
    return _weighted(number, range(9, 0, -1)) % 101 % 100 == int(number[9:])


def singapore(number: str) -> bool:
    letters = "JZIHGFEDCBA" if number[0] in "ST" else "XWUTRQPNMLK"
    return letters[(_weighted(number[1:], (2, 7, 6, 5, 4, 3, 2)) + 4 * (number[0] in "TG")) % 11] == number[-1]


def spain(number: str) -> bool:
    return "TRWAGMYFPDXBNJZSQVHLCKE"[int(number[:-1].translate(str.maketrans("XYZ", "012"))) % 23] == number[-1]


def sweden(number: str) -> bool:
    return luhn(number[-10:])


def switzerland(number: str) -> bool:
    return _weighted(number, (1, 3) * 7) % 10 == 0


def taiwan(number: str) -> bool:
    region = "ABCDEFGHJKLMNPQRSTUVXYWZIO".index(number[0]) + 10
    return _weighted(f"{region}{number[1:]}", (1, 9, 8, 7, 6, 5, 4, 3, 2, 1, 1)) % 10 == 0


def thailand(number: str) -> bool:
    return (11 - _weighted(number, range(13, 1, -1)) % 11) % 10 == int(number[-1])
