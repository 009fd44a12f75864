ADDRESSES = [f" Reader{number % 400}@Example.com" for number in range(500)]


def normalize(address: str) -> str:
    return address.strip().lower()


def is_among(address: str, others: list[str]) -> bool:
    return normalize(address) in [normalize(other) for other in others]


def count_unique(quadratic: bool) -> int:
    if not quadratic:
        return len({normalize(address) for address in ADDRESSES})
    kept: list[str] = []
    for address in ADDRESSES:
        if not is_among(address, kept):
            kept.append(address)
    return len(kept)
