import { order } from "./_order.mjs";

throw new Error(order.push("throws"));
