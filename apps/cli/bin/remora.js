#!/usr/bin/env node
import("../dist/remora.js");
