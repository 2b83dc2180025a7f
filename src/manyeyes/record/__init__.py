"""The one way out to the console and the disk: everything passes the redactor here."""
