// Groups, merges, compares and formats a table of sales.
import _ from "lodash";
import { digest } from "../drivers/digest.js";

const regions = ["north east", "north west", "south", "overseas territories"];
const sales = _.times(6000, (id) => ({
  id,
  region: regions[(id * 7) % 4],
  customer: { name: `Customer ${(id * 31) % 500}`, tags: _.range(id % 5) },
  amount: ((id * 7919) % 10000) / 4,
}));

const line = _.template("<%- _.startCase(region) %>: <%= count %> sales, <%= total %> in all, best <%= best %>");
_.forEach(_.groupBy(sales, "region"), (rows, region) => {
  const best = _.maxBy(rows, "amount").customer.name;
  console.log(line({ region, count: rows.length, total: _.sumBy(rows, "amount"), best }));
});

const ranked = _(sales).orderBy(["amount", "customer.name"], ["desc", "asc"]).uniqBy("customer.name").value();
console.log(digest(ranked.map((sale) => _.kebabCase(_.get(sale, "customer.name"))).join()));

const copy = _.cloneDeep(sales);
console.log(`equal ${_.isEqual(copy, sales)}`);
copy.forEach((sale) => _.merge(sale, { customer: { seen: { times: sale.id % 3 } } }));
console.log(`equal ${_.isEqual(copy, sales)}`);
console.log(JSON.stringify(_.countBy(copy, "customer.seen.times")));
console.log(digest(JSON.stringify(_.chunk(copy.map((sale) => _.omit(sale, ["region", "customer.tags"])), 7))));
