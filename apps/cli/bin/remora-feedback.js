#!/usr/bin/env node
require("../dist/bar/feedback-hook.cjs");
