import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.util.*;
import java.util.jar.*;
import java.util.zip.*;

class Storage extends Program {
    static final byte[] SAMPLE = new byte[20000];

    static {
        for (int i = 0; i < SAMPLE.length; i++) {
            SAMPLE[i] = (byte) (i * i >> 7);
        }
    }

    static byte[] drain(InputStream in) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] piece = new byte[777];
        for (int n; (n = in.read(piece)) >= 0;) {
            all.write(piece, 0, n);
        }
        return all.toByteArray();
    }

    static void showManifest() throws IOException {
        Manifest manifest = new Manifest(new ByteArrayInputStream(
                "Manifest-Version: 1.0\r\nPatch-Name: lo\r\n ng\r\n\r\nName: a\r\nX: y\r\n\r\n".getBytes()));
        Attributes main = manifest.getMainAttributes();
        p(main.getValue("patch-name"), main.containsKey(new Attributes.Name("PATCH-NAME")), main.size(),
                manifest.getAttributes("a").getValue("X"), manifest.getEntries().keySet());
    }

    static void showPaths() throws IOException {
        File file = new File("/a//b/", "/c.dex");
        p(file, file.getName(), file.getParent(), new File("/a").getParent(), new File("a").getParent(),
                new File("/").getParent(), new File("").exists(), new File("/no/./x/../y").getCanonicalPath());
    }

    static void showFolders() throws IOException {
        File deep = new File(folder, "a/b"), file = new File(deep, "f"), other = new File(deep, "g");
        p(deep.mkdir(), deep.mkdirs(), deep.mkdirs(), file.createNewFile(), file.createNewFile(), deep.delete(),
                file.list(), file.isFile(), deep.isDirectory());
        p(file.canExecute(), file.setExecutable(true), file.canExecute(), file.setLastModified(5000),
                file.lastModified());
        p(file.renameTo(other), file.exists(), deep.list(), other.delete(), other.delete(), other.length());
        new FileInputStream(deep);
    }

    static void showData() throws IOException {
        File file = new File(folder, "data");
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file), 5));
        out.writeUTF("a\0\u00e9\u20ac");
        out.writeLong(-2);
        out.writeShort(0x8001);
        out.close();
        new FileOutputStream(file, true).write(9);
        DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(file), 4));
        in.mark(99);
        p(drain(new FileInputStream(file)), in.readUTF(), in.readLong());
        in.reset();
        p(in.skipBytes(18), in.readShort(), in.available());
        in.readInt();
    }

    static void showRandomAccess() throws IOException {
        RandomAccessFile file = new RandomAccessFile(new File(folder, "random"), "rw");
        file.seek(3);
        file.writeInt(0x01020304);
        file.setLength(6);
        p(file.getFilePointer(), file.read(), drain(new FileInputStream(new File(folder, "random"))));
        FileLock lock = file.getChannel().lock();
        lock.release();
        p(lock.isValid(), file.getChannel().tryLock().isValid());
        file.close();
        file.length();
    }

    static void showText() throws IOException {
        File file = new File(folder, "text");
        PrintWriter out =
                new PrintWriter(new BufferedWriter(new OutputStreamWriter(new FileOutputStream(file), "UTF-8")));
        out.print("one\r\n\u20ac\r");
        out.println(3);
        out.print("\nlast");
        out.close();
        BufferedReader in = new BufferedReader(new InputStreamReader(new FileInputStream(file), "UTF-8"));
        p(in.readLine(), in.readLine(), in.readLine(), in.readLine(), in.readLine(), in.readLine());
    }

    static void showBuffers() {
        ByteBuffer buffer = ByteBuffer.allocate(12)
                                    .putShort((short) 0x102)
                                    .order(ByteOrder.LITTLE_ENDIAN)
                                    .putInt(0x3040506)
                                    .put(new byte[] {7, 8});
        buffer.flip();
        p(buffer.array(), buffer.getShort(), buffer.slice().getInt(), buffer.getInt(1), buffer.remaining(),
                buffer.compact().position());
        buffer.getLong();
    }

    static void showChecksums() throws Exception {
        for (Checksum sum : new Checksum[] {new CRC32(), new Adler32()}) {
            sum.update(200);
            sum.update(SAMPLE, 1, 9999);
            p(sum.getValue());
        }
    }

    static void showCompression() throws Exception {
        ByteArrayOutputStream gzip = new ByteArrayOutputStream(), zlib = new ByteArrayOutputStream();
        for (OutputStream out : new OutputStream[] {new GZIPOutputStream(gzip), new DeflaterOutputStream(zlib)}) {
            out.write(SAMPLE);
            out.close();
        }
        byte[] packed = zlib.toByteArray(), unpacked = new byte[SAMPLE.length + 1];
        Inflater inflater = new Inflater();
        int size = 0;
        for (int at = 0; !inflater.finished();
                size += inflater.inflate(unpacked, size, Math.min(3000, unpacked.length - size))) {
            if (inflater.needsInput()) {
                inflater.setInput(packed, at, Math.min(500, packed.length - at));
                at += 500;
            }
        }
        p(Arrays.equals(SAMPLE, drain(new GZIPInputStream(new ByteArrayInputStream(gzip.toByteArray())))), size,
                Arrays.equals(SAMPLE, Arrays.copyOf(unpacked, size)));
        drain(new InflaterInputStream(new ByteArrayInputStream(packed, 0, packed.length / 2)));
    }

    static void showZip() throws IOException {
        File file = new File(folder, "a.zip");
        CRC32 crc = new CRC32();
        crc.update(SAMPLE);
        ZipEntry stored = new ZipEntry("stored");
        stored.setMethod(ZipEntry.STORED);
        stored.setSize(SAMPLE.length);
        stored.setCrc(crc.getValue());
        ZipOutputStream out = new ZipOutputStream(new FileOutputStream(file));
        for (ZipEntry entry : new ZipEntry[] {new ZipEntry("lib/packed"), stored}) {
            out.putNextEntry(entry);
            out.write(SAMPLE);
        }
        out.close();
        ZipFile zip = new ZipFile(file);
        for (ZipEntry entry : Collections.list(zip.entries())) {
            p(entry, entry.getMethod(), entry.getSize(), entry.getCrc(),
                    Arrays.equals(SAMPLE, drain(zip.getInputStream(entry))));
        }
        ZipInputStream in = new ZipInputStream(new FileInputStream(file));
        p(zip.getEntry("none"), in.getNextEntry(), in.read(), in.getNextEntry(), Arrays.equals(SAMPLE, drain(in)),
                in.getNextEntry());
        zip.close();
        new RandomAccessFile(file, "rw").setLength(file.length() - 30);
        new ZipFile(file);
    }
}
