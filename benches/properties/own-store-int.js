// Stores to own integer fields. A second pass undoes the first, so every run sees the same data.
const accounts = tabulate(1000, (i) => ({ balance: i, credit: 0, visits: 0 }));

function transfer(amount) {
  for (let i = 0; i < accounts.length; i++) {
    const account = accounts[i];
    account.balance -= amount;
    account.credit += amount;
    account.visits = i;
  }
  return accounts[500].balance * accounts[999].credit + accounts[7].visits;
}

measure(2 * accounts.length, () => transfer(3) + transfer(-3), 1505);
