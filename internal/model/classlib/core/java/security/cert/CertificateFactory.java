package java.security.cert;

import java.io.IOException;
import java.io.InputStream;

public class CertificateFactory {
    private CertificateFactory() {}

    public static final CertificateFactory getInstance(String type) throws CertificateException {
        if (!type.replace(".", "").equalsIgnoreCase("X509")) {
            throw new CertificateException(type + " not found");
        }
        return new CertificateFactory();
    }

    public final Certificate generateCertificate(InputStream in) throws CertificateException {
        try {
            return new patchproof.builtin.X509(patchproof.builtin.Streams.readAll(in));
        } catch (IOException e) {
            throw new CertificateException(e);
        }
    }
}
