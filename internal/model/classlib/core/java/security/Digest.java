package java.security;

/** A running hash, which the runtime holds. */
final class Digest {
    final String algorithm;

    Digest(String algorithm) { begin(this.algorithm = algorithm); }

    private native void begin(String algorithm);
    native void add(byte[] bytes, int offset, int count);
    native byte[] sum();

    /** Returns the hash and starts again. */
    byte[] finish() {
        byte[] sum = sum();
        begin(algorithm);
        return sum;
    }
}
