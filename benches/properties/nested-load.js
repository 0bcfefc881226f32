// Chains of loads through nested records, and along a linked list.
let orders = null;
for (let i = 0; i < 1000; i++) {
  orders = { customer: { address: { zone: i % 9 } }, item: { price: { cents: i } }, next: orders };
}

function run() {
  let sum = 0;
  for (let order = orders; order !== null; order = order.next) {
    sum += order.customer.address.zone + order.item.price.cents;
  }
  return sum;
}

measure(1000, run, 503496);
