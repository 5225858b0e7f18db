"""CSV files as people save them give the clean file's result, or a message with the cause."""

from pathlib import Path

import pytest
from programs import jitfft

# The transforms of (1.5 + 2i, -0.25 + 4i) and of (1.5, 2.25).
COMPLEX = "1.25,6\n1.75,-2\n"
REAL = "3.75,0\n-0.75,0\n"


@pytest.mark.parametrize(
    "text, options, expected",
    [
        ("1.5,2\n-0.25,4\n", "", COMPLEX),
        ("\ufeff1.5,2\r\n-0.25,4", "", COMPLEX),
        ("1.5,2\r-0.25,4\r", "", COMPLEX),
        ("\n 1.5 , 2 \n\n  \n-2.5E-1,\t+4\n,\n,\n", "", COMPLEX),
        ('"re","im"\n"1.5","2"\n"-0.25","4"\n', "", COMPLEX),
        ("1.5,2,\n-0.25,4,\n", "", COMPLEX),
        ("1.5\t2\n-0.25\t4\n", "", COMPLEX),
        ("# re im\n  1.5   2\n-0.25   4\n# the end\n", "", COMPLEX),
        ("1.5|2\n-0.25|4\n", "", COMPLEX),
        ("sep=;\nRe;Im\n1,5;2\n-0,25;4\n", "", COMPLEX),
        ('"1,5",2\n"-0,25",4\n', "", COMPLEX),
        ("1,500;2\n-0,250;4\n", "", COMPLEX),
        ("Capture 7, probe B\nRate,48000\n\n1.5,2\n-0.25,4\n", "", COMPLEX),
        ("A title\nReal (V),Imag (V)\nV,V\n1.5,2\n-0.25,4\n", "", COMPLEX),
        ("im,re\n2,1.5\n4,-0.25\n", "", COMPLEX),
        ("note,I,Q\nfirst,1.5,2\n,-0.25,4\n", "", COMPLEX),
        ("t,a,b\n0,2,1.5\n1,4,-0.25\n", "--columns 3,2", COMPLEX),
        ("1.5\n2.25\n", "", REAL),
        ("voltage\n1.5\n2.25\n", "", REAL),
        ('A title\n""\nvoltage\n1.5\n2.25\n', "", REAL),
        ("time,voltage\n0,1.5\n1,2.25\n", "--columns 2", REAL),
        ("voltage,note\n1.5,checked\n2.25,\n", "--columns 1", REAL),
        ("1,5\n2,25\n", "--decimal-comma", REAL),
        ("1,5\n2,25\n", "", "3,30\n-1,-20\n"),
    ],
)
def test_the_clean_result(text: str, options: str, expected: str) -> None:
    Path("in.csv").write_bytes(text.encode())
    assert jitfft(f"run -i in.csv {options}").stdout == expected


@pytest.mark.parametrize(
    "text, words",
    [
        ("", "holds no numbers"),
        ("re,im\n", "in.csv:1: 're,im' is the last line"),
        ("1,2\n3,n/a\n", "in.csv:2: 'n/a' in column 2 is not a number"),
        ("1,2\r\n\r\n3,\r\n", "in.csv:3: column 2 is empty"),
        ('1\n""\n3\n', "in.csv:2: its one cell is empty"),
        ('voltage\n""\n3\n', "in.csv:2: '\"\"' is neither a header nor"),
        ("voltage,note\n1.5,checked\n", "give --columns"),
        ("1,2\n#DIV/0!,4\n", "'#DIV/0!' in column 1"),
        ("1,2\n1e999,4\n", "'1e999'"),
        ("1,2\nTotal,2\n", "'Total'"),
        ("n/a,2\n3,4\n", "in.csv:1: 'n/a,2' is neither a header nor"),
        ("re,im\n,2\n3,4\n", "in.csv:2: ',2' is neither a header nor"),
        ("#VALUE!\n3\n", "in.csv:1: '#VALUE!' is neither a header nor"),
        ("1.5 V\n3\n", "in.csv:1: '1.5 V' is neither a header nor"),
        ("1\n2,5\n", "in.csv:2: it has 2 cells, but the first row has 1"),
        ("0,1,2\n1,3,4\n", "--columns"),
        ("time,voltage\n0,1.5\n1,2.25\n", "--columns"),
        ("im\n1\n2\n", "names no real parts"),
        ("voltage\n1,5\n2,25\n", "--decimal-comma"),
        ("1,05\n2,25\n", "--decimal-comma"),
        ("1,500;2\n3;4\n", "in.csv:1: its comma may mark decimals or thousands"),
        ("1.5;2\n3,5;4\n", "both commas and points"),
        ("1,2\n".encode("utf-16").decode("latin-1"), "save it as UTF-8"),
        ("1," * 1000, "more than 256 columns"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_the_cause_is_named(text: str, words: str) -> None:
    Path("in.csv").write_bytes(text.encode("latin-1"))
    outcome = jitfft("run -i in.csv", status=1)
    assert words in outcome.stderr
    assert not outcome.stdout
