// What a Node program sees of AES, for programs.sh, which has put a key and a certificate in the folder.
"use strict";
const assert = require("node:assert");
const crypto = require("node:crypto");
const fs = require("node:fs");
const tls = require("node:tls");
const { once } = require("node:events");
const { text } = require("node:stream/consumers");

const key = Buffer.from([...Array(64).keys()]);
const message = Buffer.alloc(1000, "message");

function run(cipher, input) {
    return Buffer.concat([cipher.update(input.subarray(0, 21)), cipher.update(input.subarray(21)), cipher.final()]);
}

function failure(work) {
    try {
        work();
    } catch (error) {
        console.log(error.code, error.message, error.library, error.reason, error.opensslErrorStack);
        return error;
    }
    assert.fail("it did not fail");
}

function forgedTag() {
    const decipher = crypto.createDecipheriv("aes-128-gcm", key.subarray(0, 16), key.subarray(0, 12));
    failure(() => run(decipher.setAuthTag(Buffer.alloc(16)), message));
}

async function connect(ciphers, secureOptions) {
    const files = { key: fs.readFileSync("key.pem"), cert: fs.readFileSync("cert.pem") };
    const server = tls.createServer({ ...files, ciphers }, (socket) => (forgedTag(), socket.end(message)));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address();
    const client = tls.connect({ host: "127.0.0.1", port, ca: files.cert, maxVersion: "TLSv1.2", ciphers, secureOptions });
    await once(client, "secureConnect");
    console.log(client.getCipher().name);
    assert.equal(await text(client), message.toString());
    server.close();
}

async function main() {
    console.log(fs.readFileSync("/proc/self/maps", "utf8").includes("/taes.so") ? "with" : "without");
    for (const mode of ["ecb", "cbc", "cfb", "cfb8", "ofb", "ctr", "xts", "gcm"]) {
        const { name, keyLength, ivLength = 0 } = crypto.getCipherInfo(`aes-256-${mode}`);
        const secrets = [key.subarray(0, keyLength), key.subarray(0, ivLength)];
        const cipher = crypto.createCipheriv(name, ...secrets);
        const decipher = crypto.createDecipheriv(name, ...secrets);
        const sealed = run(cipher, message);
        if (mode === "gcm") decipher.setAuthTag(cipher.getAuthTag());
        assert.deepEqual(run(decipher, sealed), message);
        console.log(name, sealed.toString("base64"));
    }
    const cbc = () => crypto.createDecipheriv("aes-128-cbc", key.subarray(0, 16), key.subarray(0, 16));
    assert.equal(failure(() => run(cbc(), message.subarray(0, 32))).code, "ERR_OSSL_BAD_DECRYPT");
    assert.equal(failure(() => run(cbc(), message)).code, "ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH");
    failure(() => crypto.createCipheriv("aes-128-xts", Buffer.alloc(32), Buffer.alloc(16)));
    failure(() => crypto.createCipheriv("aes-128-gcm", key.subarray(0, 16), Buffer.alloc(129)));
    for (const suite of ["ECDHE-ECDSA-AES256-SHA384", "ECDHE-ECDSA-AES128-GCM-SHA256"])
        for (const options of [0, crypto.constants.SSL_OP_NO_ENCRYPT_THEN_MAC]) await connect(suite, options);
}

main();
