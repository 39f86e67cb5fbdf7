package java.security;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

public class DigestInputStream extends FilterInputStream {
    protected MessageDigest digest;

    public DigestInputStream(InputStream in, MessageDigest digest) {
        super(in);
        this.digest = digest;
    }

    public MessageDigest getMessageDigest() { return digest; }

    public int read() throws IOException { return patchproof.builtin.Streams.readOne(this); }

    public int read(byte[] into, int offset, int count) throws IOException {
        int n = in.read(into, offset, count);
        if (n > 0) {
            digest.update(into, offset, n);
        }
        return n;
    }
}
