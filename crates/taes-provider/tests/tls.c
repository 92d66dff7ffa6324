// TLS and DTLS in memory, between a side that has the manual's configuration and one that has none:
// every version and AES suite, with and without encrypt-then-MAC.
// Usage: tls CONFIGURATION CERTIFICATE KEY

#include <openssl/ssl.h>

#include "check.h"

enum { SERVER, CLIENT };

static OSSL_LIB_CTX *plain, *preferring;
static char **arguments;
static SSL *ssl[2];

struct connection {
    int version, options;
    const char *suite;
};

static int is_datagram(int version) { return version == DTLS1_VERSION || version == DTLS1_2_VERSION; }

static SSL *side(OSSL_LIB_CTX *library, struct connection how) {
    SSL_CTX *ctx = SSL_CTX_new_ex(library, NULL, is_datagram(how.version) ? DTLS_method() : TLS_method());
    SSL_CTX_set_security_level(ctx, 0);
    SSL_CTX_set_options(ctx, (uint64_t)how.options | SSL_OP_NO_QUERY_MTU);
    CHECK(SSL_CTX_set_min_proto_version(ctx, how.version) && SSL_CTX_set_max_proto_version(ctx, how.version));
    CHECK((how.version == TLS1_3_VERSION ? SSL_CTX_set_ciphersuites : SSL_CTX_set_cipher_list)(ctx, how.suite));
    CHECK(SSL_CTX_use_certificate_file(ctx, arguments[2], SSL_FILETYPE_PEM));
    CHECK(SSL_CTX_use_PrivateKey_file(ctx, arguments[3], SSL_FILETYPE_PEM));
    SSL *made = SSL_new(ctx);
    SSL_set_mtu(made, 1400);
    SSL_CTX_free(ctx);
    return made;
}

static void shake_hands(OSSL_LIB_CTX *server, OSSL_LIB_CTX *client, struct connection how) {
    BIO *up = BIO_new(BIO_s_mem()), *down = BIO_new(BIO_s_mem());
    ssl[SERVER] = side(server, how), ssl[CLIENT] = side(client, how);
    CHECK(BIO_up_ref(up) && BIO_up_ref(down));
    SSL_set_bio(ssl[SERVER], up, down), SSL_set_bio(ssl[CLIENT], down, up);
    for (int turn = 0; turn < 4; turn++) SSL_connect(ssl[CLIENT]), SSL_accept(ssl[SERVER]);
    CHECK(SSL_is_init_finished(ssl[SERVER]) && SSL_is_init_finished(ssl[CLIENT]));
}

static void exchange(int from, int len) {
    static uint8_t sent[16384], received[sizeof sent];
    for (int i = 0; i < len; i++) sent[i] = (uint8_t)(i * 7 + len);
    CHECK(SSL_write(ssl[from], sent, len) == len);
    CHECK(SSL_read(ssl[!from], received, sizeof received) == len && memcmp(sent, received, len) == 0);
    // With nothing to read, any entry on the queue would make this an error.
    CHECK(SSL_get_error(ssl[!from], SSL_read(ssl[!from], received, 1)) == SSL_ERROR_WANT_READ);
}

// A wrong tag elsewhere in the program is no concern of the connection's.
static void meet_wrong_tag(void) {
    uint8_t zeros[16] = {0};
    int len;
    EVP_CIPHER *gcm = EVP_CIPHER_fetch(preferring, "AES-128-GCM", NULL);
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    CHECK(strcmp(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(gcm)), "taes") == 0);
    CHECK(EVP_DecryptInit_ex2(ctx, gcm, zeros, zeros, NULL) && EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_TAG, 16, zeros));
    CHECK(!EVP_DecryptFinal_ex(ctx, zeros, &len) && ERR_peek_error() == 0);
    EVP_CIPHER_CTX_free(ctx), EVP_CIPHER_free(gcm);
}

// Changes a byte near the end of a record. Returns a digest of how the server takes that.
static unsigned long forge(int from_end) {
    uint8_t text[100] = {0}, *record;
    CHECK(SSL_write(ssl[CLIENT], text, sizeof text) == sizeof text);
    long len = BIO_get_mem_data(SSL_get_rbio(ssl[SERVER]), &record);
    record[len - from_end] ^= 0x40;
    int result = SSL_read(ssl[SERVER], text, sizeof text);
    CHECK(result <= 0);
    unsigned long digest = (unsigned long)SSL_get_error(ssl[SERVER], result);
    for (unsigned long code; (code = ERR_get_error());) digest = digest * 1000003 + code;
    return digest;
}

static void hang_up(void) { SSL_free(ssl[SERVER]), SSL_free(ssl[CLIENT]); }

static void try(struct connection how) {
    snprintf(trying, sizeof trying, "version %x, %s, options %x", how.version, how.suite, how.options);
    // In CBC, the first spoils the padding and the second only the MAC.
    const int places[] = {17, 90};
    for (size_t i = 0; i < COUNT(places); i++) {
        unsigned long outcome[2];
        for (int ours = SERVER; ours <= CLIENT; ours++) {
            shake_hands(ours == SERVER ? preferring : plain, ours == CLIENT ? preferring : plain, how);
            meet_wrong_tag();
            for (int len = 1; len <= 33; len++) exchange(len % 2, len), exchange(!(len % 2), 1000 + len);
            if (!is_datagram(how.version)) exchange(SERVER, 16384), exchange(CLIENT, 16384);
            outcome[ours] = forge(places[i]);
            hang_up();
        }
        CHECK(outcome[SERVER] == outcome[CLIENT]);
    }
}

int main(int argc, char **argv) {
    const int versions[] = {TLS1_VERSION, TLS1_1_VERSION, DTLS1_VERSION, TLS1_2_VERSION, DTLS1_2_VERSION};
    // The first two are all that the versions before 1.2 have.
    const char *suites[] = {"ECDHE-ECDSA-AES128-SHA",    "ECDHE-ECDSA-AES256-SHA",        "ECDHE-ECDSA-AES128-SHA256",
                            "ECDHE-ECDSA-AES256-SHA384", "ECDHE-ECDSA-AES128-GCM-SHA256", "ECDHE-ECDSA-AES256-GCM-SHA384"};
    arguments = argv, plain = OSSL_LIB_CTX_new(), preferring = OSSL_LIB_CTX_new();
    CHECK(argc == 4 && OSSL_LIB_CTX_load_config(preferring, argv[1]));
    for (size_t v = 0; v < COUNT(versions); v++)
        for (size_t s = 0; s < (v < 3 ? 2 : COUNT(suites)); s++) {
            try((struct connection){versions[v], 0, suites[s]});
            if (!strstr(suites[s], "GCM")) try((struct connection){versions[v], SSL_OP_NO_ENCRYPT_THEN_MAC, suites[s]});
        }
    try((struct connection){TLS1_3_VERSION, 0, "TLS_AES_128_GCM_SHA256"});
    try((struct connection){TLS1_3_VERSION, 0, "TLS_AES_256_GCM_SHA384"});
    OSSL_LIB_CTX_free(plain), OSSL_LIB_CTX_free(preferring);
    return EXIT_SUCCESS;
}
