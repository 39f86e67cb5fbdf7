package shop;

public abstract class Gateway {
    public String currency() {
        return "EUR";
    }

    public abstract String name();

    public abstract String url();
}
