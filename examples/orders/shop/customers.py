from dataclasses import dataclass


@dataclass(frozen=True)
class Customer:
    email: str
    region: str


def normalize_email(email: str) -> str:
    user, _, domain = email.strip().casefold().partition("@")
    return f"{user.partition('+')[0].replace('.', '')}@{domain}"


def find_customer(customers: list[Customer], email: str) -> Customer | None:
    wanted = normalize_email(email)
    for customer in customers:
        if normalize_email(customer.email) == wanted:
            return customer
    return None
