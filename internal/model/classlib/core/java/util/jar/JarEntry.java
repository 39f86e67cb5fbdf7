package java.util.jar;

import java.security.cert.Certificate;
import java.util.zip.ZipEntry;

public class JarEntry extends ZipEntry {
    Certificate signer;

    public JarEntry(String name) { super(name); }

    public JarEntry(ZipEntry entry) { super(entry); }

    /** Null until the entry has been read to its end, and for one that is not signed. */
    public Certificate[] getCertificates() { return signer == null ? null : new Certificate[] {signer}; }
}
