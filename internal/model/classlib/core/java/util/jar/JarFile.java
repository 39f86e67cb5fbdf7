package java.util.jar;

import java.io.File;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

public class JarFile extends ZipFile {
    public static final String MANIFEST_NAME = "META-INF/MANIFEST.MF";
    private final boolean verify;

    public JarFile(File file) throws IOException { this(file, true); }

    public JarFile(String name) throws IOException { this(name, true); }

    public JarFile(File file, boolean verify) throws IOException { this(file.getPath(), verify); }

    public JarFile(String name, boolean verify) throws IOException {
        super(name);
        this.verify = verify;
    }

    /**
     * The certificate that vouches for an entry, or null. A signature or digest that is wrong is a SecurityException.
     */
    private native byte[] signer(String entry);

    public Manifest getManifest() throws IOException {
        ZipEntry entry = getEntry(MANIFEST_NAME);
        return entry == null ? null : new Manifest(super.getInputStream(entry));
    }

    public JarEntry getJarEntry(String name) { return (JarEntry) getEntry(name); }

    public ZipEntry getEntry(String name) {
        ZipEntry entry = super.getEntry(name);
        return entry == null ? null : new JarEntry(entry);
    }

    public Enumeration<JarEntry> entries() {
        List<JarEntry> all = new ArrayList<>();
        for (ZipEntry entry : Collections.list(super.entries())) {
            all.add(new JarEntry(entry));
        }
        return Collections.enumeration(all);
    }

    public InputStream getInputStream(final ZipEntry entry) throws IOException {
        InputStream content = super.getInputStream(entry);
        return content == null || !verify ? content : new FilterInputStream(content) {
            private boolean checked;
            public int read() throws IOException { return patchproof.builtin.Streams.readOne(this); }
            public int read(byte[] into, int offset, int count) throws IOException {
                int n = in.read(into, offset, count);
                if (!checked && in.available() == 0) {
                    checked = true;
                    check(entry);
                }
                return n;
            }
        };
    }

    private void check(ZipEntry entry) {
        byte[] certificate = signer(entry.getName());
        try {
            if (certificate != null && entry instanceof JarEntry) {
                ((JarEntry) entry).signer = new patchproof.builtin.X509(certificate);
            }
        } catch (CertificateException e) {
            throw new SecurityException(e);
        }
    }
}
