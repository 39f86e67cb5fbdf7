package app;

public class Price implements Cloneable {
    private int tax = 10;

    public static String describeAll() {
        return new Price().describe();
    }

    private String describe() {
        Label lambda = () -> "lambda " + tax;
        Label anonymous = new Label() {
            @Override
            public String getText() {
                return "anonymous " + tax;
            }
        };
        return lambda.getText() + ", " + anonymous.getText() + ", " + lambda.getDefaultText();
    }
}
