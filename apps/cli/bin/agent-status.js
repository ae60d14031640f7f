#!/usr/bin/env node
import "../dist/agent-status.js";
