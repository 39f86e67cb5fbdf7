import java.io.*;

/** StoredObjects DIRECTORY writes an instance of each nested class unless its file exists, and then reads it. */
public class StoredObjects {
    static class Unchanged implements Serializable {}

    static class PublicAdded implements Serializable {}

    static class Subclass extends PublicAdded {}

    static class PrivateAdded implements Serializable {}

    static class DeclaredVersion implements Serializable {
        private static final long serialVersionUID = 1;
    }

    public static void main(String[] args) throws Exception {
        Object[] objects = {new Unchanged(), new PublicAdded(), new Subclass(), new PrivateAdded(), new DeclaredVersion()};
        for (Object object : objects) {
            File file = new File(args[0], object.getClass().getName());
            if (!file.exists()) {
                ObjectOutputStream out = new ObjectOutputStream(new FileOutputStream(file));
                out.writeObject(object);
                out.close();
            }
            try {
                new ObjectInputStream(new FileInputStream(file)).readObject();
                System.out.print("read ");
            } catch (InvalidClassException e) {
                System.out.print("invalid ");
            }
        }
        System.out.flush();
    }
}
