from decimal import Decimal
from random import Random

from .customers import Customer
from .report import Order

REGIONS = ("North", "East", "South", "West")


def make_customers(count: int) -> list[Customer]:
    return [Customer(f"Customer.{number}@example.com", REGIONS[number % 4]) for number in range(count)]


def make_orders(customers: list[Customer], count: int) -> list[Order]:
    random = Random(1)
    return [make_order(random, customers) for _ in range(count)]


def make_order(random: Random, customers: list[Customer]) -> Order:
    email = random.choice(customers).email.lower() if random.random() < 0.9 else "guest@example.com"
    return Order(email, [Decimal(random.randrange(200, 9000)) / 100 for _ in range(random.randint(1, 4))])
