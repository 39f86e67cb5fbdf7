package shop;

public abstract class Gateway {
    public abstract String name();

    public abstract String url();
}
