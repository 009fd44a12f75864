from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from html import escape

from .customers import Customer, find_customer


@dataclass(frozen=True)
class Order:
    email: str
    prices: list[Decimal]

    def total(self) -> Decimal:
        return sum(self.prices, Decimal())


def group_by_region(orders: list[Order], customers: list[Customer]) -> dict[str, list[Order]]:
    regions = defaultdict(list)
    for order in orders:
        customer = find_customer(customers, order.email)
        regions[customer.region if customer else "Guests"].append(order)
    return regions


def render_row(region: str, orders: list[Order]) -> str:
    revenue = sum(order.total() for order in orders)
    return f"<tr><td>{escape(region)}</td><td>{len(orders)}</td><td>€{revenue:,.2f}</td></tr>"


def build_report(orders: list[Order], customers: list[Customer]) -> str:
    regions = group_by_region(orders, customers)
    return "".join(render_row(region, regions[region]) for region in sorted(regions))
