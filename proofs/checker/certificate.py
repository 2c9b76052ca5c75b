"""A certificate of any version."""

from .proof import check_scalar
from .syntax import Rejected, read_integer, read_record, require
from .theorem import Theorem, read_theorem
from .versions import FORMAT, SCALAR_VERSION, VERSION


def check(certificate: object) -> Theorem:
    """The theorem that the certificate establishes. Raises `Rejected` if it does not."""
    try:
        theorem = _check(certificate)
        str(theorem)  # A theorem too deep to print would tell its reader nothing.
    except RecursionError:
        raise Rejected("the certificate is nested too deeply") from None
    return theorem


def _check(certificate: object) -> Theorem:
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise Rejected("this is not a rateproof certificate")
    version = read_integer(certificate.get("version"))
    known = 1 <= version <= VERSION
    require(known, f"format version {version} is unknown; this checker reads up to {VERSION}")
    if version <= SCALAR_VERSION:
        return check_scalar(certificate)
    from .vectors.links import check_links  # A scalar proof does not wait for these to load.

    record = read_record(certificate, {"format", "version", "theorem", "links"})
    check_links(theorem := read_theorem(record["theorem"]), record["links"])
    return theorem
