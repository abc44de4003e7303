"""A file of each format and of any size, for timing the readers. Each writer takes a path and about how many items."""

import gzip
import io
import json
import struct
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MAP = np.array([512_000.0, 7_654_000.0, 1200.0])
# An item stands for so many cells of a volume, since volumes are that much larger than lists.
CELLS = 20


def lines(template: str, *columns: NDArray[np.generic]) -> bytes:
    rows = np.column_stack(columns)
    return ((template + "\n") * len(rows) % tuple(rows.ravel().tolist())).encode()


def layers(count: int, side: int) -> tuple[int, int, int]:
    """A shape that grows along one axis, so that ten times the count are exactly ten times the cells."""
    return count // side**2, side, side


def blocks(count: int) -> NDArray[np.float64]:
    """Rows of X, Y, Z and a grade."""
    centers = np.indices(layers(count, 50)).reshape(3, -1).T * 10.0 + MAP
    return np.column_stack([centers, np.random.default_rng(0).random(len(centers)).round(3)])


def ground(count: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Vertices and triangles."""
    row, column = np.indices((count // 200 + 1, 101)).reshape(2, -1)
    first = np.flatnonzero((row < row.max()) & (column < 100))[:, None]
    vertices = np.column_stack([row, column, np.sin(row / 9 + column / 7).round(2)]) + MAP
    return vertices, (first + np.array([0, 1, 102, 0, 102, 101])).reshape(-1, 3)


def volume(shape: tuple[int, int, int], kind: str = "noisy") -> NDArray[np.generic]:
    z, y, x = (np.sin(np.arange(side, dtype=np.float32) / 40) for side in shape)
    smooth = (128 + 42 * z[:, None, None] + 42 * y[:, None] + 42 * x).astype(np.uint8)
    if kind == "noisy":
        return np.asarray(np.random.default_rng(0).integers(0, 64, shape, np.int16) + smooth)
    return np.asarray(smooth if kind == "smooth" else smooth // 32 * 37 % 11, np.uint8)


def archive(path: Path, files: dict[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)


def table(count: int) -> bytes:
    return b"x,y,z,grade\n" + lines("%d,%d,%d,%.3f", blocks(count))


def typed(rows: NDArray[np.generic], form: str = "parquet") -> bytes:
    import pyarrow.feather
    import pyarrow.parquet

    file = io.BytesIO()
    columns = pyarrow.table(dict(zip(["x", "y", "z", "grade"], rows.T)))
    (pyarrow.parquet.write_table if form == "parquet" else pyarrow.feather.write_feather)(columns, file)
    return file.getvalue()


def parts(path: Path, count: int) -> None:
    path.mkdir()
    for number, rows in enumerate(np.array_split(blocks(count), count // 10_000)):
        (path / f"part-{number}.parquet").write_bytes(typed(rows))


def workbook(path: Path, count: int) -> None:
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="r" Type="{relations}/%s" Target="%s"/></Relationships>'
    names = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in ("x", "y", "z", "grade"))
    rows = lines("<row>" + "<c><v>%s</v></c>" * 4 + "</row>", blocks(count // 10)).decode()
    files = {
        "_rels/.rels": link % ("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{relations}"><sheets><sheet name="a" r:id="r"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": link % ("worksheet", "worksheets/a.xml"),
        "xl/worksheets/a.xml": f"<worksheet><sheetData><row>{names}</row>{rows}</sheetData></worksheet>",
    }
    archive(path, {name: text.encode() for name, text in files.items()})


def drillholes(path: Path, count: int) -> None:
    hole, step = np.indices((count // 100, 100)).reshape(2, -1)
    top, surveyed = hole[::100], hole[::10]
    files = {
        "collar.csv": b"hole,x,y,z\n" + lines("H%d,%d,%d,0", top, top % 50 * 25, top // 50 * 25),
        "survey.csv": b"hole,at,az,dip\n" + lines("H%d,%d,%d,-60", surveyed, step[::10], step[::10]),
        "assay.csv": b"hole,from,to,au\n" + lines("H%d,%d,%d,0.%d", hole, step, step + 1, hole % 97),
    }
    archive(path, files)


def omf_one(count: int) -> bytes:
    vertices, triangles = ground(count)
    objects: dict[str, object] = {
        "project": {"__class__": "Project", "elements": ["ground"]},
        "ground": {"geometry": "shape"},
        "shape": {"__class__": "SurfaceGeometry", "vertices": "<f8", "triangles": "<i8"},
    }
    data = b""
    for array in (vertices, triangles):
        packed = zlib.compress(array.tobytes(), 1)
        objects[array.dtype.str] = {"array": {"start": 60 + len(data), "length": len(packed), "dtype": array.dtype.str}}
        data += packed
    return struct.pack("<4s48xQ", b"\x84\x83\x82\x81", 60 + len(data)) + data + json.dumps(objects).encode()


def omf_two(path: Path, count: int) -> None:
    grid = {"type": "Regular", "size": [10, 10, 5], "count": layers(count, 50)}
    grade = {"name": "au", "location": "Primitives", "data": {"type": "Number", "values": {"filename": "1.parquet"}}}
    index = {"elements": [{"geometry": {"type": "BlockModel", "orient": {}, "grid": grid}, "attributes": [grade]}]}
    archive(
        path, {"index.json.gz": gzip.compress(json.dumps(index).encode()), "1.parquet": typed(blocks(count)[:, 3:])}
    )


def obj(count: int) -> bytes:
    vertices, triangles = ground(count)
    return lines("v %d %d %.2f", vertices) + lines("f %d %d %d", triangles + 1)


def corners(count: int) -> NDArray[np.float64]:
    vertices, triangles = ground(count)
    return vertices[triangles].reshape(-1, 9)


def stl(count: int) -> bytes:
    facet = "facet normal 0 0 1\nouter loop\n" + "vertex %d %d %.2f\n" * 3 + "endloop\nendfacet"
    return b"solid\n" + lines(facet, corners(count // 2)) + b"endsolid\n"


def binary_stl(count: int) -> bytes:
    records = np.zeros(count, [("normal", "f4", 3), ("corners", "f4", 9), ("free", "u2")])
    records["corners"] = corners(count)
    return struct.pack("<80xI", count) + records.tobytes()


def ply(count: int) -> bytes:
    vertices, triangles = ground(count)
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
    header += "".join(f"property double {axis}\n" for axis in "xyz")
    header += f"element face {count}\nproperty list int int vertex_indices\nend_header\n"
    return header.encode() + vertices.tobytes() + np.insert(triangles, 0, 3, 1).astype("i4").tobytes()


def dxf(kind: str, count: int) -> bytes:
    entity = f"0\n{kind}" + "".join(f"\n1{corner}\n%d\n2{corner}\n%d\n3{corner}\n%.2f" for corner in range(3))
    return b"0\nSECTION\n2\nENTITIES\n" + lines(entity, corners(count // 2)) + b"0\nENDSEC\n0\nEOF\n"


def nifti(cells: NDArray[np.generic]) -> bytes:
    header = bytearray(352)
    struct.pack_into("<i36x8h", header, 0, 348, 3, *cells.shape[::-1], 1, 1, 1, 1)
    struct.pack_into("<2h2x9f", header, 70, 2 * cells.itemsize, 8 * cells.itemsize, *[1] * 8, 352)
    header[344:347] = b"n+1"
    return gzip.compress(header + cells.tobytes(), 1)


def scan(count: int) -> NDArray[np.generic]:
    return volume(layers(CELLS * count, 200))


def nrrd(count: int) -> bytes:
    cells = scan(count)
    header = f"NRRD0004\ntype: short\ndimension: 3\nsizes: 200 200 {len(cells)}\nendian: little\nencoding: raw\n\n"
    return header.encode() + cells.tobytes()


def tiff(count: int) -> bytes:
    file = bytearray(b"II*\0")
    for plane in scan(count):
        start = len(file) + 4
        tags = {256: 200, 257: 200, 258: 16, 262: 1, 273: start, 278: 200, 279: plane.nbytes}
        file += struct.pack("<I", start + plane.nbytes) + plane.tobytes() + struct.pack("<H", len(tags))
        file += b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return bytes(file + bytes(4))


def vti(count: int) -> bytes:
    cells = scan(count)
    return (
        (
            f'<VTKFile type="ImageData"><ImageData><Piece Extent="0 199 0 199 1 {len(cells)}"><PointData>'
            '<DataArray type="Int16" format="appended" offset="0"/></PointData></Piece></ImageData>'
            '<AppendedData encoding="raw">\n_'
        ).encode()
        + struct.pack("<I", cells.nbytes)
        + cells.tobytes()
    )


def vtk(count: int) -> bytes:
    count //= 4
    points = (blocks(count)[:, None, :3] + 10 * np.indices((2, 2, 2)).reshape(3, -1).T).astype(">f8")
    cells = np.insert(np.arange(8 * count).reshape(-1, 8), 0, 8, 1).astype(">i4")
    return b"".join(
        [
            b"# vtk DataFile Version 3.0\n\nBINARY\nDATASET UNSTRUCTURED_GRID",
            b"\nPOINTS %d double\n" % (8 * count) + points.tobytes(),
            b"\nCELLS %d %d\n" % (count, cells.size) + cells.tobytes(),
            b"\nCELL_TYPES %d\n" % count + struct.pack(">i", 11) * count,
        ]
    )


def pcd(encoding: str, count: int) -> bytes:
    points = (np.random.default_rng(0).random((count, 3)) * 100).astype("f4")
    header = f"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS {count}\nDATA {encoding}\n".encode()
    if encoding != "binary_compressed":
        return header + (lines("%.3f %.3f %.3f", points) if encoding == "ascii" else points.tobytes())
    # LZF marks 32 bytes that it leaves as they are with a 31.
    packed = np.insert(np.frombuffer(points.T.tobytes(), np.uint8).reshape(-1, 32), 0, 31, 1)
    return header + struct.pack("<II", packed.size, points.nbytes) + packed.tobytes()


def octomap(count: int) -> bytes:
    def node(level: int, twigs: int) -> bytes:
        """So many twigs of four occupied leaves, and the nodes above them."""
        if level == 15:
            return b"\x22\x22"
        room = 8 ** (14 - level)
        shares = [min(room, twigs - first) for first in range(0, twigs, room)]
        return struct.pack("<H", 4 ** len(shares) - 1) + b"".join(node(level + 1, share) for share in shares)

    tree = node(0, count // 4)
    return b"# Octomap OcTree binary file\nsize %d\nres 0.1\ndata\n" % (len(tree) // 2 + count) + tree


def npz(path: Path, count: int) -> None:
    cells = scan(count)
    with path.open("wb") as file:
        np.savez(file, cells=cells, mask=np.greater(cells, 128))


def saved(content: Callable[[int], bytes]) -> Callable[[Path, int], object]:
    return lambda path, count: path.write_bytes(content(count))


WRITERS: dict[str, Callable[[Path, int], object]] = {
    "blocks.csv.gz": saved(lambda count: gzip.compress(table(count), 1)),
    "blocks.parquet": saved(lambda count: typed(blocks(count))),
    "blocks.arrow": saved(lambda count: typed(blocks(count), "arrow")),
    "parts": parts,
    "blocks.xlsx": workbook,
    "drillholes.zip": drillholes,
    "one.omf": saved(omf_one),
    "two.omf": omf_two,
    "ground.obj": saved(obj),
    "text.stl": saved(stl),
    "binary.stl": saved(binary_stl),
    "ground.ply": saved(ply),
    "faces.dxf": saved(partial(dxf, "3DFACE")),
    "lines.dxf": saved(partial(dxf, "LINE")),
    "scan.nii.gz": saved(lambda count: nifti(scan(count))),
    "scan.nrrd": saved(nrrd),
    "scan.tif": saved(tiff),
    "scan.vti": saved(vti),
    "cells.vtk": saved(vtk),
    **{f"{encoding}.pcd": saved(partial(pcd, encoding)) for encoding in ("ascii", "binary", "binary_compressed")},
    "map.bt": saved(octomap),
    "scan.npz": npz,
}
