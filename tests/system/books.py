"""What the tests of books share."""

from pathlib import Path

from harness import answer, compute, refusal

HEADER = "id,type,spot,strike,maturity,rate,vol\n"
CLEAN = HEADER + "a,call,1234.5,1200,0.5,0.045,0.2\nb,put,99,100,2,-0.01,0.07\n"


def save(text):
    Path("book.csv").write_bytes(text if isinstance(text, bytes) else text.encode())


def computed(text, *arguments):
    save(text)
    return compute("price --cpu --paths 1000 --book book.csv", *arguments)


def priced(text, *arguments):
    return answer(computed(text, *arguments))


def refused(text, *arguments):
    save(text)
    message = refusal("price --cpu --paths 1000 --book book.csv", *arguments)
    assert not Path("runs").exists()
    return message
