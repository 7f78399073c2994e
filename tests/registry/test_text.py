import pytest

from registry.text import printable, text_decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_reads_alike_and_loses_its_byte_order_mark(encoding):
    assert text_decode("name: café 🙂\r\n".encode(encoding)) == "name: café 🙂\r\n"


def test_another_encoding_is_refused_and_not_guessed():
    with pytest.raises(UnicodeDecodeError):
        text_decode("name: café\n".encode("cp1252"))


def test_unprintable_characters_are_spelled_out_and_long_text_is_cut():
    assert printable("Zoë\x1b[2J\u202e\n") == "Zoë\\x1b[2J\\u202e\\n"
    assert (printable("a\0b", 3), printable("a\0b", 2)) == ("a\\x00b", "a\\x00…")
