/** The product's version, which the bundler writes into the apps. */
declare const REMORA_VERSION: string;
