"""Prices a parcel, in cents. Three bugs are planted here for the debugging notebook to find."""

RATES = {"local": 300, "national": 500, "abroad": 1200}


def chargeable_weight(kilograms, litres):
    bulk = litres / 5
    if bulk > kilograms:
        return bulk
    return kilograms


def weight_charge(weight):
    if weight <= 2:
        return 0
    if weight <= 20:
        return round((weight - 2) * 50)
    return 900 + round((weight - 2) * 80)


def insurance(value, fragile):
    if value <= 50:
        return 0
    premium = value
    if fragile:
        premium += value // 2
    return premium


def express_charge(zone, weekend):
    charge = 400
    if zone == "abroad":
        charge = 1500
    if weekend:
        charge = 250
    return charge


def discount(total, coupon):
    if coupon == "TENTH":
        return total // 10
    if coupon == "FIVER":
        return max(total, 500) if total < 1500 else 500
    return 0


def price(zone, kilograms, litres, value=0, fragile=False, express=False, weekend=False, coupon=None):
    total = RATES[zone] + weight_charge(chargeable_weight(kilograms, litres))
    total += insurance(value, fragile)
    if express:
        total += express_charge(zone, weekend)
    return total - discount(total, coupon)
