"""Changes a checkpoint and its journal as docs/formats.md describes them, and gives them valid checksums."""

import struct
import zlib
from pathlib import Path

MAGIC = b"furrow checkpoint\n"
RECORD_WORDS = 4


def cbor():
    """Only the tests that forge need it."""
    import cbor2

    return cbor2


def packed(words):
    return struct.pack(f"<{len(words)}Q", *words)


def unpacked(data):
    return list(struct.unpack(f"<{len(data) // 8}Q", data))


def content_of(directory):
    return cbor().loads(Path(directory, "furrow.checkpoint").read_bytes()[len(MAGIC) : -4])


def write_checkpoint(directory, body):
    """With no checkpoint before it to fall back on."""
    Path(directory, "furrow.checkpoint.prev").unlink(missing_ok=True)
    Path(directory, "furrow.checkpoint").write_bytes(
        MAGIC + body + struct.pack("<I", zlib.crc32(MAGIC + body))
    )


class Forged:
    """Edit `content` and `journal` in a with block."""

    def __init__(self, directory):
        self.directory, self.content = Path(directory), content_of(directory)
        mark = self.content["journal"]
        self.file = self.directory / f"furrow.records.{mark['generation'] or 1}"
        self.journal = unpacked(self.file.read_bytes()[: mark["bytes"]]) if mark["generation"] else []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        data = packed(self.journal)
        self.file.write_bytes(data)
        self.content["journal"] |= {
            "generation": int(self.file.suffix[1:]),
            "bytes": len(data),
            "checksum": zlib.crc32(data),
        }
        write_checkpoint(self.directory, cbor().dumps(self.content))

    def records(self):
        """Of a share whose one group is still open, so that the journal has nothing else."""
        records, words = [], iter(self.journal)
        for groups in words:
            assert groups == 0
            records += [[next(words) for _ in range(RECORD_WORDS)] for _ in range(next(words))]
        return sorted(records)

    def add_record(self, record):
        self.journal += [0, 1, *record]

    def set_records(self, records):
        self.journal = [0, len(records), *sum(records, [])]
