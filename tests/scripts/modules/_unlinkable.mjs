import { missing } from "./_order.mjs";
