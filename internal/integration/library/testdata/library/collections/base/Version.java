package app;

public class Version {
    static String getName() {
        return "old";
    }
}
