require("./job.cjs")(require("tensornest"), require("tensornest/text")).then(console.log);
