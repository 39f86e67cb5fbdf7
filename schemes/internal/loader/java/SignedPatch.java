package patchproof.loader;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import patchproof.probe.Files;

/** A zip that the app's own signer made for this base. */
final class SignedPatch {
    private static final String SIGNATURE = "META-INF/signature";
    private static final String SHA256_DIGEST_INFO = "3031300d060960864801650304020105000420";

    private SignedPatch() {}

    /** Opens file, which only the app can write, and throws InvalidPatchException unless it is such a zip. */
    static ZipFile open(File file) throws IOException {
        ZipFile zip = null;
        boolean isValid = false;
        try {
            zip = new ZipFile(file);
            verifySignature(zip);
            verifyBase(zip);
            isValid = true;
            return zip;
        } catch (ZipException e) {
            throw new InvalidPatchException("the patch is not a valid zip: " + e.getMessage());
        } finally {
            if (zip != null && !isValid) {
                zip.close();
            }
        }
    }

    static void verifySignature(ZipFile zip) throws IOException {
        if (zip.getEntry(SIGNATURE) == null) {
            throw new InvalidPatchException("the patch is unsigned");
        }
        BigInteger modulus = new BigInteger(Stamp.getModulus(), 16);
        BigInteger signature = new BigInteger(1, Files.read(Streams.open(zip, SIGNATURE)));
        BigInteger expected = padDigest(computeDigest(zip), modulus);
        if (!signature.modPow(new BigInteger(Stamp.getExponent(), 16), modulus).equals(expected)) {
            throw new InvalidPatchException("the patch was altered, or is not signed by the app's signer");
        }
    }

    static void verifyBase(ZipFile zip) throws IOException {
        if (!Streams.readText(Streams.open(zip, "base")).equals(Stamp.getBaseId())) {
            throw new InvalidPatchException("the patch was built for another base");
        }
    }

    /** Digests each entry's name, a zero byte and the digest of its content, in order of name. */
    private static byte[] computeDigest(ZipFile zip) throws IOException {
        List<String> names = new ArrayList<String>();
        for (Enumeration<? extends ZipEntry> entries = zip.entries(); entries.hasMoreElements(); ) {
            names.add(entries.nextElement().getName());
        }
        names.remove(SIGNATURE);
        Collections.sort(names);
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (String name : names) {
            all.write(name.getBytes("UTF-8"));
            all.write(0);
            all.write(Sha256.digest(Streams.open(zip, name)));
        }
        return Sha256.digest(new ByteArrayInputStream(all.toByteArray()));
    }

    /** EMSA-PKCS1-v1_5 (RFC 8017, section 9.2). The whole block is compared, so nothing is parsed. */
    private static BigInteger padDigest(byte[] digest, BigInteger modulus) {
        StringBuilder hex = new StringBuilder("01");
        int paddingBytes = (modulus.bitLength() + 7) / 8 - 3 - SHA256_DIGEST_INFO.length() / 2 - digest.length;
        for (int i = 0; i < paddingBytes; i++) {
            hex.append("ff");
        }
        hex.append("00").append(SHA256_DIGEST_INFO);
        for (byte b : digest) {
            hex.append(Integer.toHexString(0x100 | b & 0xff).substring(1));
        }
        return new BigInteger(hex.toString(), 16);
    }
}
