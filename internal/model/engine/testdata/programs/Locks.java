import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;

/** Locks FILE locks a file, and prints the result of a second lock through the same channel and through another. */
public class Locks {
    public static void main(String[] args) throws IOException {
        FileOutputStream out = new FileOutputStream(args[0]);
        FileChannel reader = new FileInputStream(args[0]).getChannel();
        Object firstLock = reader.tryLock(0, Long.MAX_VALUE, true);
        System.out.print(tryLock(reader, true) + " " + tryLock(out.getChannel(), false) + " " + (firstLock != null));
        System.out.flush();
    }

    private static String tryLock(FileChannel channel, boolean shared) throws IOException {
        try {
            return channel.tryLock(0, Long.MAX_VALUE, shared) == null ? "denied" : "granted";
        } catch (OverlappingFileLockException e) {
            return "overlapping";
        }
    }
}
