// Computes constants to 300 digits, and the schedule of a loan.
import Decimal from "decimal.js";

Decimal.set({ precision: 300 });
for (const value of [Decimal.sqrt(2), Decimal.exp(1), Decimal.ln(7), Decimal.atan("0.2"), Decimal.pow("1.5", "2.5")]) {
  console.log(value.toString());
}

let owed = new Decimal("250000");
for (let month = 1; month <= 360; month++) {
  owed = owed.times(new Decimal("0.045").dividedBy(12).plus(1)).minus("1266.71").toDecimalPlaces(2);
  if (month % 60 === 0) console.log(`${month} ${owed.toFixed(2)} ${owed.toHexadecimal(8)}`);
}
