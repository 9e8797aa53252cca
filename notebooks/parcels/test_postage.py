"""Checks four hundred random orders against the tariff as written."""

import random

import pytest
from postage import price


def tariff(zone, kilograms, litres, value, fragile, express, weekend, coupon):
    weight = max(kilograms, litres / 5)
    total = {"local": 300, "national": 500, "abroad": 1200}[zone]
    total += round(50 * min(max(weight - 2, 0), 18)) + round(80 * max(weight - 20, 0))
    total += (value > 50) * (value + fragile * (value // 2))
    total += express * ((1500 if zone == "abroad" else 400) + weekend * 250)
    return total - {"TENTH": total // 10, "FIVER": min(total, 500), None: 0}[coupon]


@pytest.mark.parametrize("number", range(400))
def test_order(number):
    dice = random.Random(number)
    order = {
        "zone": dice.choice(["local", "national", "abroad"]),
        "kilograms": dice.choice([1, 1, 2, 3, 5, 8, 12, 18, 25]),
        "litres": dice.choice([1, 5, 20, 60]),
        "value": dice.choice([0, 20, 80, 300]),
        "fragile": dice.random() < 0.3,
        "express": dice.random() < 0.3,
        "weekend": dice.random() < 0.25,
        "coupon": dice.choice([None] * 5 + ["TENTH", "FIVER"]),
    }
    assert price(**order) == tariff(**order)
