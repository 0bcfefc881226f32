import { order } from "./_order.mjs";

export * from "./_order.mjs";
export * as self from "./_stars.mjs";
export { order as "a name" };
order.push("stars");
