"""Public lexicons and vectors that cannot ship with the package: listed, fetched and verified."""

import hashlib
import os
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from wordflip.errors import InputError

Status = Literal["ok", "missing", "damaged"]


@dataclass(frozen=True)
class Resource:
    name: str
    description: str
    url: str
    option: str  # takes the path of a copy that was obtained in another way
    sha256: str | None = None
    last_record: bytes = b""  # of a text file without a known checksum, to tell that it is whole

    @property
    def path(self) -> Path:
        """Where the file is kept once it has been fetched."""
        return cache_folder() / self.name / self.url.rpartition("/")[2]


_RESOURCES = (
    Resource(
        "hownet",
        "HowNet's sememe definitions (Dong and Dong), as released with OpenHowNet",
        "https://thunlp.oss-cn-qingdao.aliyuncs.com/OpenHowNet/resources.zip",
        "--lexicon",
        sha256="daaa31e2627e099e03ce15371f472c6f9ec5b3aac71a4e5e2ab5c4f4f38c44d4",
    ),
    Resource(
        "counter-fitted",
        "Counter-fitted word vectors (Mrkšić et al. 2016)",
        "https://raw.githubusercontent.com/nmrksic/counter-fitting/master/word_vectors/"
        "counter-fitted-vectors.txt.zip",
        "--vectors",
    ),
    Resource(
        "sentiwordnet",
        "SentiWordNet 3.0 (Baccianella et al. 2010)",
        "https://raw.githubusercontent.com/aesuli/SentiWordNet/master/data/SentiWordNet_3.0.0.txt",
        "--set guard",
        last_record=b"v\t02772310\t",
    ),
    Resource(
        "glove",
        "GloVe 840B vectors of 300 dimensions, 2 GB (Pennington et al. 2014)",
        "https://nlp.stanford.edu/data/glove.840B.300d.zip",
        "--vectors",
    ),
)


def cache_folder() -> Path:
    """WORDFLIP_CACHE if it is set, else the system's cache folder for wordflip."""
    if folder := os.environ.get("WORDFLIP_CACHE"):
        return Path(folder).expanduser()
    import pooch

    return Path(pooch.os_cache("wordflip"))


def list_resources() -> list[Resource]:
    return list(_RESOURCES)


def verify(name: str) -> Status:
    """By the published checksum where there is one, else by the file's own structure."""
    resource = _find(name)
    if not resource.path.is_file():
        return "missing"
    return "ok" if _is_whole(resource, resource.path) else "damaged"


def fetch(name: str) -> Path:
    """The verified local copy. It is downloaded only if it is missing or damaged."""
    resource = _find(name)
    if verify(name) == "ok":
        return resource.path
    import pooch

    download = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=30)
    try:
        with replacing(resource.path) as draft:
            download(resource.url, str(draft), None)
            if not _is_whole(resource, draft):
                raise ValueError("the file is cut off or is not the expected one")
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot download {name} ({_reason(error)}): get {resource.url} in another way, then "
            f"give its path to {resource.option} or save it as {resource.path}."
        ) from error
    return resource.path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the path's place in one step, and only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        yield draft
        draft.replace(path)


def _find(name: str) -> Resource:
    known = {resource.name: resource for resource in list_resources()}
    if name not in known:
        raise InputError(f"There is no resource '{name}'; choose from {', '.join(known)}.")
    return known[name]


def _is_whole(resource: Resource, path: Path) -> bool:
    with path.open("rb") as file:
        if resource.sha256:
            return hashlib.file_digest(file, "sha256").hexdigest() == resource.sha256
        if resource.last_record:
            return resource.last_record in file.read()
        try:
            with zipfile.ZipFile(file) as archive:
                return archive.testzip() is None
        except (zipfile.BadZipFile, zlib.error, EOFError):
            return False


def _reason(error: BaseException) -> str:
    """The innermost cause: HTTP libraries wrap it in paragraphs about pools and retries."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error) or type(error).__name__
