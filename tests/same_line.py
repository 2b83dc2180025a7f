"""Model-written findings. Each line of code has several problems, and each problem several wordings."""

LINES = {
    """row = db.execute("SELECT * FROM users WHERE name = '" + name + "'")""": [
        [
            "SQL injection in load|A name with a quote in it changes the query.|Pass the name as a parameter.",
            "User input is concatenated into the statement|An attacker can read any table.|Use placeholders.",
            "Unescaped name reaches the database|A crafted value runs arbitrary SQL.|",
            "Query built by string concatenation|The name is not escaped, so it can alter the SQL.|Bind it.",
        ],
        [
            "SELECT * also fetches the password hash|The query returns every column of users to the caller.|",
            "All columns are exposed|Sensitive fields such as the password go to callers.|List the columns.",
        ],
        ["The lookup by name is case-sensitive|A user who types Bob is not found by the query.|Use lower()."],
        ["No index on name|The query scans the whole users table.|Add an index."],
        ["Database errors are not handled|If execute raises, the request crashes.|Catch the exception."],
    ],
    "return sum(prices[1:]) / len(prices)": [
        [
            "Division by zero for an empty list|len(prices) is 0 when there are no prices.|Guard the empty case.",
            "average crashes on empty input|An empty cart raises ZeroDivisionError.|Return 0 first.",
            "No check for no prices|With zero items the function throws.|Test the length.",
        ],
        [
            "The first price is skipped|The slice starts at 1, so the average is too low.|Sum the whole list.",
            "Off-by-one in the slice|prices[1:] drops element 0 from the total.|Use sum(prices).",
            "Average omits the first item|The sum leaves out one element that the count includes.|Remove the slice.",
        ],
    ],
    'data = open(base + "/" + filename).read()': [
        [
            "Path traversal through filename|A filename with ../ reads any file on the server.|Resolve and compare.",
            "Caller can escape the base directory|filename is not sanitised, so /etc/passwd can be read.|Reject '..'.",
            "Arbitrary file read|An attacker passes ../../secret as the name.|Check that the path stays in base.",
        ],
        [
            "The file is never closed|Each call leaks a descriptor.|Use a with block.",
            "File handle leak|open() has no matching close, so handles run out under load.|Use a context manager.",
        ],
        [
            "No encoding is given|The file is decoded by the locale, which garbles UTF-8 on Windows.|Pass encoding.",
            "Platform-dependent decoding|The default encoding differs between systems.|Specify utf-8.",
        ],
    ],
    "The Supplier may raise the Fees at any time by notice on its website.": [
        [
            "Price increases are uncapped|The Supplier can raise the Fees by any amount.|Cap rises at inflation.",
            "No limit on fee rises|The Customer is exposed to unlimited increases.|Allow 3% a year at most.",
        ],
        [
            "A website post is not adequate notice|The Customer may never see it.|Require written notice by email.",
            "Notice can go unseen|Posting online does not reach the Customer.|Send it in writing, 30 days ahead.",
        ],
    ],
}
