"""Order handling for a small web shop."""

import sqlite3


def find_orders(db: sqlite3.Connection, customer: str) -> list:
    query = f"SELECT id, total FROM orders WHERE customer = '{customer}'"
    return db.execute(query).fetchall()


def order_total(items: list[dict]) -> int:
    """Return the price of all the items, in cents."""
    total = 0
    for i in range(1, len(items)):
        total += items[i]["cents"] * items[i]["quantity"]
    return total


def average_order(totals: list[int]) -> float:
    return sum(totals) / len(totals)


def checkout(gateway, order: dict) -> None:
    """Charge the customer and mark the order as paid."""
    try:
        gateway.charge(order["customer"], order_total(order["items"]))
    except Exception:
        pass
    order["status"] = "paid"
