import java.io.*;
import java.nio.channels.FileLock;

/** Faults WHAT [FILE] does one thing that only the built-in engine has an answer to. */
public class Faults {
    public static void main(String[] args) throws Exception {
        File file = new File(args[args.length - 1]);
        switch (args[0]) {
            case "deadlock": Thread.currentThread().join(); break;
            case "poll":
                while (!file.exists()) {
                    Thread.sleep(10);
                }
                break;
            case "create-later":
                Thread.sleep(30000);
                file.createNewFile();
                break;
            case "create-on-input":
                System.in.read();
                file.createNewFile();
                break;
            case "write": new FileOutputStream(file).close(); break;
            case "read": new FileInputStream(file).close(); break;
            case "lock":
                FileLock lock = new FileOutputStream(file).getChannel().lock();
                System.out.print("locked ");
                System.in.read();
                break;
            case "class": try { Class.forName(args[1]);
                } catch (Throwable e) {
                    System.out.print("caught");
                }
                break;
            case "method": Class.forName(args[1]).getDeclaredMethod(args[2], String[].class); break;
            case "call": new java.util.Scanner("").close(); break;
            case "entry":
                java.util.jar.JarFile jar = new java.util.jar.JarFile(file);
                java.util.jar.JarEntry entry = jar.getJarEntry(args[1]);
                Storage.drain(jar.getInputStream(entry));
                System.out.print(entry.getCertificates() == null
                                ? "unsigned"
                                : entry.getCertificates()[0].getPublicKey().getAlgorithm());
                break;
            default: throw new IllegalArgumentException(args[0]);
        }
    }
}
