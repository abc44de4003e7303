"""The files that tools/benchmarks times. Each is made when it is first asked for, and kept."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

import numpy as np
from reader_inputs import MAP, WRITERS, nifti, volume


class Inputs:
    def __init__(self, folder: Path, large: bool) -> None:
        self.large = large
        self.folder = folder / ("large" if large else "small")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.random = np.random.default_rng(0)

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=self.folder) as drafts:
                make(Path(drafts, name))
                Path(drafts, name).rename(path)
        return path

    def file(self, name: str, write: Callable[[IO[bytes]], object]) -> Path:
        def make(path: Path) -> None:
            with path.open("wb") as file:
                write(file)

        return self.made(name, make)

    def of_reader(self, name: str, times: int) -> Path:
        """So many times a usual size, which is a million items, or 100,000."""
        count = times * (1_000_000 if self.large else 100_000)
        return self.made(f"{times}x-{name}", lambda path: WRITERS[name](path, count))

    def nifti(self, kind: str) -> Path:
        side = 512 if self.large else 320
        return self.file(f"{kind}.nii.gz", lambda file: file.write(nifti(volume((side, side, side), kind))))

    def block_model(self) -> Path:
        """A solid model of 50 million rows, or 1 million. Its benches repeat, so that writing it is quick."""
        side = 368 if self.large else 100
        x, y = (index.ravel() for index in np.meshgrid(np.arange(side), np.arange(side)))

        def bench(phase: int) -> bytes:
            grades = np.abs(
                1.5 + np.sin(9 * x / side + phase) * np.cos(7 * y / side) + self.random.normal(0, 0.1, x.size)
            )
            rows = zip((1005 + 10 * x).tolist(), (2005 + 10 * y).tolist(), grades.tolist())
            return "".join(
                f"{i}.0,{j}.0,Z,10,10,5,{g:.3f},{'ore' if g > 2 else 'waste'}\n" for i, j, g in rows
            ).encode()

        def write(file: IO[bytes]) -> None:
            benches = [bench(phase) for phase in range(7)]
            file.write(b"x,y,z,dx,dy,dz,grade,rock\n")
            file.writelines(benches[z % 7].replace(b"Z", str(1002.5 + 5 * z).encode()) for z in range(side))

        return self.file("blocks.csv", write)

    def parquet(self) -> Path:
        import pyarrow.csv
        import pyarrow.parquet

        return self.file(
            "blocks.parquet", lambda file: pyarrow.parquet.write_table(pyarrow.csv.read_csv(self.block_model()), file)
        )

    def sub_blocks(self) -> Path:
        """Blocks of 10 m at map coordinates, of which a third are split in eight."""

        def write(file: IO[bytes]) -> None:
            corners = np.indices((140 if self.large else 60,) * 3).reshape(3, -1).T * 10.0 + MAP + 0.1
            is_split = self.random.random(len(corners)) < 1 / 3
            parts = corners[is_split, None] + np.indices((2, 2, 2)).reshape(3, -1).T * 5 + 2.5
            centers = np.concatenate([corners[~is_split] + 5, parts.reshape(-1, 3)])
            table = np.zeros(len(centers), [("center", "f8", 3), ("size", "f4", 3), ("grade", "f4")])
            table["center"] = centers
            table["size"] = 5
            table["size"][: np.count_nonzero(~is_split)] = 10
            table["grade"] = self.random.random(len(centers))
            np.save(file, table)

        return self.file("sub_blocks.npy", write)

    def lidar(self) -> Path:
        """Rolling ground, to the centimetre, with an intensity."""

        def write(file: IO[bytes]) -> None:
            count = 60_000_000 if self.large else 2_000_000
            x, y = self.random.integers(0, 200_000, (2, count), np.int32)
            z = (3000 * np.sin(x / np.float32(9000)) * np.cos(y / np.float32(13_000))).astype(np.int32)
            table = np.empty(count, [("x", "f8"), ("y", "f8"), ("z", "f8"), ("intensity", "u2")])
            for name, steps, origin in zip("xyz", (x, y, z), MAP):
                table[name] = steps * 0.01 + origin
            table["intensity"] = z + 3000
            np.save(file, table)

        return self.file("lidar.npy", write)

    def star_cluster(self) -> Path:
        """Points that crowd toward the middle."""

        def write(file: IO[bytes]) -> None:
            count = 60_000_000 if self.large else 2_000_000
            reach = 1 + 60 * self.random.random((count, 1), np.float32) ** 2
            np.save(file, self.random.standard_normal((count, 3), np.float32) * reach)

        return self.file("star_cluster.npy", write)

    def beams(self) -> Path:
        """Thin beams, 20 to 200 long and turned every way, in a cube of 1,000."""

        def write(file: IO[bytes]) -> None:
            count = 1_000_000 if self.large else 20_000
            table = np.empty(count, [("center", "f4", 3), ("size", "f4", 3), *((f"q{part}", "f4") for part in "xyzw")])
            table["center"] = self.random.random((count, 3)) * 1000
            table["size"] = 0.15
            table["size"][:, 0] = self.random.uniform(20, 200, count)
            turns = self.random.standard_normal((4, count))
            for part, values in zip("xyzw", turns / np.linalg.norm(turns, axis=0)):
                table[f"q{part}"] = values
            np.save(file, table)

        return self.file("beams.npy", write)

    def sparse_voxels(self) -> Path:
        """One cell in 500 is filled."""

        def write(file: IO[bytes]) -> None:
            cells = np.zeros((768 if self.large else 256,) * 3, np.uint8)
            cells.flat[self.random.integers(0, cells.size, cells.size // 500)] = 1
            np.save(file, cells)

        return self.file("sparse_voxels.npy", write)

    def scan(self) -> Path:
        """A `uint8` volume with no empty cell."""

        def write(file: IO[bytes]) -> None:
            wave = (42 + 41 * np.sin(np.linspace(0, 20, 768 if self.large else 256))).astype(np.uint8)
            np.save(file, wave[:, None, None] + wave[None, :, None] + wave[None, None, :])

        return self.file("scan.npy", write)

    def pitted_scan(self) -> Path:
        """The same with 1 cell in 256 empty, as in noise that reaches zero."""

        def write(file: IO[bytes]) -> None:
            cells = np.load(self.scan())
            cells.flat[self.random.integers(0, cells.size, cells.size // 256)] = 0
            np.save(file, cells)

        return self.file("pitted_scan.npy", write)

    def layers(self, kind: str) -> list[Path]:
        """A file of all items, and then the same in 200 files: 500 points each, as boxes or for voxels, or a mesh."""
        random = np.random.default_rng(1)
        places = random.random((200, 500, 3)) * 1000
        if kind != "boxes":
            places = places[:, :1] + random.random((200, 500 if kind == "voxels" else 30, 3)) * 60

        def file(name: str, items: object) -> Path:
            rows = np.reshape(np.asarray(items), (-1, 3))
            if kind != "meshes":
                return self.file(f"{name}.npy", lambda file: np.save(file, rows))
            lines = [f"v {x} {y} {z}\n" for x, y, z in rows]
            lines += [f"f {first} {first + 1} {first + 2}\n" for first in range(1, len(rows), 3)]
            return self.file(f"{name}.obj", lambda file: file.writelines(line.encode() for line in lines))

        return [file(kind, places), *(file(f"{kind}-{number}", items) for number, items in enumerate(places))]
