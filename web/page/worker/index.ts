// All the work of the page. It runs in a worker, so that the page stays responsive and can end it at any moment.

import { expose } from "comlink";

import { check, convert, expectClassic, inspect } from "./files.js";
import { attack, compare, distances, pictures } from "./study.js";

const work = { inspect, expectClassic, check, convert, compare, pictures, distances, attack };

export type Work = typeof work;

expose(work);
