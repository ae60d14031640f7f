// Installs and builds with nothing but Node, for CI and for Neovim's plugin managers.
import { prepareWorkspace } from "./prepare/workspace.js";

prepareWorkspace();
