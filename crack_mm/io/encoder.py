"""The published weights of the general model's encoder, which are too large for the package."""

from pathlib import Path

from crack_mm.errors import InputError
from crack_mm.io.files import file_digest

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_DOWNLOAD = f"Download {FILE} (88 MB) from https://huggingface.co/{REPOSITORY}"


def find_encoder(named: str | Path | None = None) -> Path:
    """The file that the user names, or else the hub's, which is fetched into its cache once."""
    if named:
        path = Path(named).expanduser()
        if not path.is_file() or file_digest(path) != SHA256:
            raise InputError(f"{path} is not the general model's encoder. {_DOWNLOAD}.")
        return path
    for again in (False, True):  # A copy in the cache may have been damaged.
        path = _download(again)
        if file_digest(path) == SHA256:
            return path
    raise InputError(_cannot_fetch("its checksum is wrong"))


def _download(again: bool) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION, force_download=again))
    except Exception as error:  # The hub client's errors share no base class.
        raise InputError(_cannot_fetch(type(error).__name__)) from error


def _cannot_fetch(reason: str) -> str:
    return (
        f"The general model's encoder cannot be fetched ({reason}).\n{_DOWNLOAD}, and name it with "
        "--encoder FILE, or in a config with model.backbone.pretrained=FILE. Or predict with "
        "--model starter, which needs no download but marks far more that is no crack."
    )
