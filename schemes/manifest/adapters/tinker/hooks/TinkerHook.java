import com.tencent.tinker.build.patch.Configuration;
import com.tencent.tinker.build.patch.Runner;
import com.tencent.tinker.build.util.Logger;
import com.tencent.tinker.build.util.TinkerPatchException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.ZipFile;

/** The base and patch hooks. Tinker compares two APKs, so an obfuscated app needs no mapping file. */
public class TinkerHook extends Runner {
    private static final String RESOURCE_TABLE = "resources.arsc";

    private TinkerHook(Configuration configuration) {
        super(true); // throw on an error, instead of exiting
        mConfig = configuration;
    }

    /** The arguments are in scheme.yaml. */
    public static void main(String[] args) throws Exception {
        Path out = Path.of(args[1]);
        File baseApk = new File(args[2]);
        if (args[0].equals("base")) {
            prepareBase(out, baseApk);
            return;
        }
        File fixedApk = Files.copy(Path.of(args[3]), out.resolve("fixed.apk")).toFile();
        if (!hasResourceTable(fixedApk)) {
            try (FileSystem archive = FileSystems.newFileSystem(fixedApk.toPath())) {
                Files.write(archive.getPath(RESOURCE_TABLE), buildEmptyResourceTable());
            }
        }
        Configuration configuration =
                new Configuration(new File("tinker_config.xml"), out.resolve("tinker").toFile(), baseApk, fixedApk);
        configuration.mDexLoaderPattern.add(args[4]);
        configuration.mPackageFields.put("NEW_TINKER_ID", computeTinkerId(fixedApk));
        configuration.mUseApplyResource = true; // a case's fix keeps the resource ids of its base
        configuration.setSignData(new File(args[5]), args[6], args[7], args[6]);
        new TinkerHook(configuration).buildPatch(out);
    }

    private static void prepareBase(Path out, File apk) throws Exception {
        String element = "<meta-data android:name='TINKER_ID' android:value='" + computeTinkerId(apk) + "'/>";
        String members = formatMember("manifest", "<application>" + element + "</application>");
        if (!hasResourceTable(apk)) {
            Files.write(out.resolve(RESOURCE_TABLE), buildEmptyResourceTable());
            members += ", \"files\": {" + formatMember(RESOURCE_TABLE, RESOURCE_TABLE) + "}";
        }
        writeResponse(out, members);
    }

    private void buildPatch(Path out) throws IOException {
        Logger.initLogger(mConfig);
        try {
            tinkerPatch();
            writeResponse(out, formatMember("patch", "tinker/patch_signed.apk"));
        } catch (RuntimeException e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            // The tool rejects a change with this exception. Any other is a failure of the tool.
            if (!(cause instanceof TinkerPatchException)) {
                throw e;
            }
            writeResponse(out, formatMember("unsupported", cause.getMessage()));
        } finally {
            Logger.closeLogger();
        }
    }

    private static String computeTinkerId(File apk) throws Exception {
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(apk.toPath()));
        return "id-" + HexFormat.of().formatHex(digest, 0, 8);
    }

    private static boolean hasResourceTable(File apk) throws IOException {
        try (ZipFile archive = new ZipFile(apk)) {
            return archive.getEntry(RESOURCE_TABLE) != null;
        }
    }

    /** Tinker's tool requires a table with a package, which every real app has and most cases lack. */
    private static byte[] buildEmptyResourceTable() {
        final int tableHeaderSize = 12, poolSize = 28, packageHeaderSize = 288;
        final int packageSize = packageHeaderSize + 2 * poolSize;
        byte[] emptyPool = ByteBuffer.allocate(poolSize).order(ByteOrder.LITTLE_ENDIAN)
                .putInt(poolSize << 16 | 0x0001).putInt(poolSize).putInt(20, poolSize).array();
        ByteBuffer table = ByteBuffer.allocate(tableHeaderSize + poolSize + packageSize).order(ByteOrder.LITTLE_ENDIAN);
        table.putInt(tableHeaderSize << 16 | 0x0002).putInt(table.capacity()).putInt(1).put(emptyPool);
        table.putInt(packageHeaderSize << 16 | 0x0200).putInt(packageSize).putInt(0x7f);
        table.put(Arrays.copyOf("app".getBytes(StandardCharsets.UTF_16LE), 256));
        table.putInt(packageHeaderSize).putInt(0).putInt(packageHeaderSize + poolSize).putInt(0).putInt(0);
        return table.put(emptyPool).put(emptyPool).array();
    }

    private static String formatMember(String key, String value) {
        String escaped = value.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("\\p{Cntrl}+", " ");
        return "\"" + key + "\": \"" + escaped + "\"";
    }

    private static void writeResponse(Path out, String members) throws IOException {
        Files.writeString(out.resolve("answer.json"), "{" + members + "}");
    }
}
