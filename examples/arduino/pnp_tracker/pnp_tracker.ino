// A BNO08x on I2C that prints PNP Mocap's text protocol over USB, at 100 Hz.
// It needs the "Adafruit BNO08x" library, and a 32-bit board such as an ESP32 or an RP2040.
// In PNP Mocap, add a "Text (Serial)" source for each board.

#include <Adafruit_BNO08x.h>

// left_forearm, right_forearm, left_lower_leg, right_lower_leg, head or pelvis.
// Any other name works too: assign it in the panel.
const char SENSOR[] = "pelvis";
const uint32_t PERIOD_US = 10000;

Adafruit_BNO08x imu;
sh2_Accelerometer_t acceleration;  // m/s^2, gravity included
sh2_Gyroscope_t turning;           // rad/s

void startReports() {
  imu.enableReport(SH2_ACCELEROMETER, PERIOD_US);
  imu.enableReport(SH2_GYROSCOPE_CALIBRATED, PERIOD_US);
  imu.enableReport(SH2_GAME_ROTATION_VECTOR, PERIOD_US);  // no magnetometer, so steel nearby does no harm
}

void printRow(const sh2_RotationVector_t &q) {
  const float cells[] = {q.real,         q.i,            q.j,       q.k,       acceleration.x,
                         acceleration.y, acceleration.z, turning.x, turning.y, turning.z};
  Serial.print(millis() / 1000.0, 3);
  Serial.print(',');
  Serial.print(SENSOR);
  for (float cell : cells) {
    Serial.print(',');
    Serial.print(cell, 4);
  }
  Serial.println();
}

void setup() {
  Serial.begin(115200);
  while (!imu.begin_I2C()) {
    Serial.println("# no BNO08x found: check the wiring");
    delay(1000);
  }
  Wire.setClock(400000);
  startReports();
}

void loop() {
  if (imu.wasReset()) startReports();
  sh2_SensorValue_t report;
  if (!imu.getSensorEvent(&report)) return;
  if (report.sensorId == SH2_ACCELEROMETER) acceleration = report.un.accelerometer;
  if (report.sensorId == SH2_GYROSCOPE_CALIBRATED) turning = report.un.gyroscope;
  if (report.sensorId == SH2_GAME_ROTATION_VECTOR) printRow(report.un.gameRotationVector);
}
