package patchproof.loader;

/** What a base was built from. The host replaces these placeholders. */
final class Stamp {
    private Stamp() {}

    /** Differs between any two bases. */
    static String getBaseId() {
        return "{base}";
    }

    /** The RSA modulus of the app's signer, in hexadecimal. */
    static String getModulus() {
        return "{modulus}";
    }

    static String getExponent() {
        return "{exponent}";
    }
}
