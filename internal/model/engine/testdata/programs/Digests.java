import java.io.*;
import java.security.*;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.X509EncodedKeySpec;
import java.util.*;

/** What a real VM needs a security provider for. Serialization does, to hash classes. */
class Digests extends Program {
    /** A self-signed certificate, and its key's SHA256withRSA signature of "patch". */
    static final String CERTIFICATE =
            "308201f63082015fa003020102021430eaf10e30f3f78a0b773e28724e20acb3dadfd6300d06092a864886f70d01010b0500"
            + "300c310a300806035504030c01743020170d3237303130323131353031325a180f32303534303531393131353031325a300c"
            + "310a300806035504030c017430819f300d06092a864886f70d010101050003818d0030818902818100d6020b29f75d37a94c"
            + "47ca2aed1958e3cfe2d7b71997420dee94a1a96d1ea6869d9936858e0c0a2352c8e76b796a176ff70795a8fbb645adc11b1a"
            + "30993964ddc063467fab2d1250ea18a3626b79e2e3aaea7f8e322f0ad8535c002ae35eb4c7fbcdf24948162ecfafb94ceaf1"
            + "323c72ebf403dec38c2bbfb019e96ceac258f10203010001a3533051301d0603551d0e041604142f3a89b434c58790e61285"
            + "553396abb27a7579a4301f0603551d230418301680142f3a89b434c58790e61285553396abb27a7579a4300f0603551d1301"
            + "01ff040530030101ff300d06092a864886f70d01010b05000381810054822ab8150ca77c7dc82ac033a22284b36567116a48"
            + "0ab130d67dd019936bac5c12d3adc80b9fc04fc8cb8a2c81fa4376e9fc74a38f7866d6a8d33d4cece13161892f5a8d68c586"
            + "ec9c7e9083aee7d24b4d1e88b650da1376802d05748aef4b0556f0a08951ce3612667cd79b19629e9d1c10fb0f7e640ffa29"
            + "927100712da7";
    static final String SIGNATURE =
            "a98dac856d9e91b5894185a752f26f77886c887b0407b2776c6f593ae164f157d44194fa7fe3480fd69bc134fb0962c368bb"
            + "39668410c8cc9584504408dc2924e126b9a0298a8c33c7091148141a6157d5c07b954d7e9c3c3132d03f3f3984d0f80eab81"
            + "5eca9c4978f0a0b762a421c981ef6d51873f99f51ca2ed90139f631f";

    static byte[] bytes(String hex) {
        byte[] bytes = new byte[hex.length() / 2];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) Integer.parseInt(hex.substring(2 * i, 2 * i + 2), 16);
        }
        return bytes;
    }

    static void showHashes() throws Exception {
        for (String algorithm : new String[] {"MD5", "SHA-1", "SHA-256"}) {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            digest.update(Storage.SAMPLE, 5, 100);
            p(digest.digest(Storage.SAMPLE), digest.digest()[0]);
        }
    }

    static void showSignatures() throws Exception {
        Certificate certificate = CertificateFactory.getInstance("X.509").generateCertificate(
                new ByteArrayInputStream(bytes(CERTIFICATE)));
        KeyFactory keys = KeyFactory.getInstance("RSA");
        PublicKey key = keys.generatePublic(new X509EncodedKeySpec(certificate.getPublicKey().getEncoded()));
        certificate.verify(key);
        Signature signature = Signature.getInstance("SHA256withRSA");
        for (String text : new String[] {"patch", "batch"}) {
            signature.initVerify(key);
            signature.update(text.getBytes());
            p(signature.verify(bytes(SIGNATURE)));
        }
        p(key.getAlgorithm(), Arrays.equals(certificate.getEncoded(), bytes(CERTIFICATE)));
        keys.generatePublic(new X509EncodedKeySpec(new byte[9]));
    }

    static class Result implements Serializable {
        static final long serialVersionUID = 1;
        transient int scratch = 1;
        long cost = -1L << 40;
        float ratio = -0.5f;
        boolean[] flags = {true, false};
        Object self = this, state = Thread.State.NEW, failure = new IOException("why");
        Map<String, Object> more = new HashMap<>();
    }

    static void showSerialization() throws Exception {
        Result sent = new Result();
        sent.more.put("list", new ArrayList<Object>(Arrays.asList('c', null, String.class)));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ObjectOutputStream out = new ObjectOutputStream(bytes);
        out.writeObject(sent);
        out.flush();
        Result got = (Result) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        p(got.scratch, got.cost, got.ratio, got.flags, got.self == got, got.state, got.failure, got.more);
        p(((Throwable) got.failure).getStackTrace()[1].getMethodName(), ((Throwable) got.failure).getCause());
        out.writeObject(new Object());
    }
}
